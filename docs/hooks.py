"""MkDocs hooks that let one relative link work both in the repository and on the site.

A Markdown file in the repository's root becomes a page. Any other file or folder outside docs/ that
a page links to becomes a page of highlighted source under source/.
"""

import os
import re
from pathlib import Path

from mkdocs.structure.files import File, InclusionLevel

DOCS = Path(__file__).resolve().parent
ROOT = DOCS.parent
#: The pages whose text is kept in the root. The README takes the place of docs/index.md.
ROOT_PAGES = {
    "index.md": ROOT / "README.md",
    "CHANGELOG.md": ROOT / "CHANGELOG.md",
    "CONTRIBUTING.md": ROOT / "CONTRIBUTING.md",
}
#: The path of a relative link, without its anchor. The first branch skips code.
LINK = re.compile(r"```.*?```|`[^`\n]*`|(?<=\]\()(?!\w+:)(?P<path>[^)#\s]+)", re.S)
LANGUAGES = {".c": "c", ".h": "c", ".cpp": "cpp", ".hpp": "cpp", ".py": "python", ".cmake": "cmake"}


def on_files(files, config):
    files.remove(files.get_file_from_path("index.md"))
    pages = {file.src_uri: Path(file.abs_src_path) for file in files.documentation_pages()}
    sources = set()
    for uri, path in (pages | ROOT_PAGES).items():
        text = relink(path, uri, sources)
        if uri in ROOT_PAGES:
            files.append(File.generated(config, uri, content=text))
        else:
            files.get_file_from_path(uri).content_string = text
    for source in sorted(sources):
        files.append(
            File.generated(
                config,
                site_path(source),
                content=source_page(source),
                inclusion=InclusionLevel.NOT_IN_NAV,
            )
        )
    return files


def site_path(target: Path) -> str:
    """Where a file or folder of the repository lies on the site."""
    for uri, path in ROOT_PAGES.items():
        if target == path:
            return uri
    if target.is_relative_to(DOCS):
        return target.relative_to(DOCS).as_posix()
    return f"source/{target.relative_to(ROOT).as_posix().lstrip('.')}.md"


def relink(page: Path, uri: str, sources: set[Path]) -> str:
    """The page's text with the site's links. Adds the source files that it names to `sources`."""

    def replace(match: re.Match) -> str:
        if not match["path"] or not (target := (page.parent / match["path"]).resolve()).exists():
            return match[0]  # MkDocs reports a broken link.
        if site_path(target).startswith("source/"):
            sources.add(target)
        return Path(os.path.relpath(site_path(target), Path(uri).parent)).as_posix()

    return LINK.sub(replace, page.read_text("utf-8"))


def source_page(source: Path) -> str:
    """A page that shows one file, or each file of a folder."""
    text = f"---\nsearch:\n  exclude: true\n---\n# {source.relative_to(ROOT).as_posix()}\n"
    for file in sorted(filter(Path.is_file, source.iterdir())) if source.is_dir() else [source]:
        if source.is_dir():
            text += f"\n## {file.name}\n"
        text += f"\n````{LANGUAGES.get(file.suffix, 'text')}\n{file.read_text('utf-8')}\n````\n"
    return text
