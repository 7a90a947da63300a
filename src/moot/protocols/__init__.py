"""Each protocol is a plain async function that reads like its rule list."""
