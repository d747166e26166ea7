"""The parts of neural networks: activations, losses, convolution and pooling."""
