"""What surrounds a model: checks on its data, downloads, flags, minibatches, plots and logs."""
