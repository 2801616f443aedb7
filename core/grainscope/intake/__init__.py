"""Finding the pictures and videos in folders, archives, documents and mail. It needs no case, and only reads."""
