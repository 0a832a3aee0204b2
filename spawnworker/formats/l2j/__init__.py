"""L2J spawn lists, in the flat dialect of early chronicles and the grouped one of later."""
