"""The Views tab: spectrum, histograms, ghosts, planes and bytes of the photo or a selection."""
