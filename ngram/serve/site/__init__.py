"""Write the typing page as a folder of static files, which runs in the browser alone."""
