"""What happens on screen, without a screen."""
