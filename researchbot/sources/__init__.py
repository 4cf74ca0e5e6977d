"""What the user asked to have crawled and watched: the model, its file, and importing."""
