"""What a case keeps of its videos: timelines, versions, stills and the judgements of them."""
