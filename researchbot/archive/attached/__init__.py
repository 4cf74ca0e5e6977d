"""What is kept beside a version: its images and stylesheets, and a picture of it."""
