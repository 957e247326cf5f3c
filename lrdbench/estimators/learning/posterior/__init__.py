"""The network behind NeuralPosterior: its features, its file and its training."""
