"""The HTML page and the figure's panels."""
