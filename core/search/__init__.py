"""One hybrid index per collection and account: BM25, vectors, fusion and incremental indexing.

An app subclasses `collection.Collection`. `storage.open_index` returns a current `Snapshot`, which
`bm25`, `vectors` and `fusion` score. Filters are Boolean arrays over the snapshot's rows.
"""
