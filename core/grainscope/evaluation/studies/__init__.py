"""One study for each shipped table of measured rates. `python -m grainscope.evaluation.studies` runs them."""
