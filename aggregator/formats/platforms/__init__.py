"""One module for each labelling tool whose exports Tallyard reads."""
