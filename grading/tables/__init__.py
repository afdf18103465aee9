"""From a CSV file to a typed table whose rows match the answers', or else to reasons why not."""
