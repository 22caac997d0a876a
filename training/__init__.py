"""Makes the Forecaster's pretrained network from synthetic series. See docs/methods/network.md."""
