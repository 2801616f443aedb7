"""Published methods to compare with. Each gives a map and a mask, never a finding."""
