"""From bytes to passages: which parts of a file ran, which were shown, and which were only said."""
