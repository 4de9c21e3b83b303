"""The FAQ builder: records in, a graph out."""
