import signal

import matplotlib
from hypothesis import settings

matplotlib.use("Agg")
settings.register_profile("quick", max_examples=30, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")

# A background job inherits a SIGINT that is ignored, and the tests of Ctrl-C need it.
signal.signal(signal.SIGINT, signal.default_int_handler)
