"""Published methods, one file each, as their authors describe them. `infer` runs any of them."""
