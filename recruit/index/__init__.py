"""The index: immutable, memory-mapped segments, read together as one pool.

    write_segment(folder, [IndexedPost(id, person_id, source, author, text, time), ...], linker)
    write_without(folder, segment, person_ids)
    index = Index([folder, ...], linker)   # keep it while the manifest stands; threads can share it
    frequent_phrases(index, limit)         # ["farm bill", ...], those that the graphs lack first

`write_segment` needs no other segment, so processes can build in parallel. Its folder appears whole or not
at all, and one that exists is left as it is. A crash can leave a scratch folder beside it, named
`.<folder name>-*`. Queries pay a little for each segment: aim for SEGMENT_POSTS posts in each. A post
belongs in one segment only, and a person has one id in all of them.

`Index` and `open_segment` raise DamagedError, with its `folder`, if a segment is missing, altered, in another
language or without the vectors of the linker's encoder. Nothing derived from posts is written anywhere but in
their segment. Segments written with other graphs still open, but lack the new graphs' longer aliases until
they are written again. So do those of an earlier version, which are marked `outdated`.
"""

from recruit.arrays import DamagedError
from recruit.index.frequent import frequent_phrases
from recruit.index.pool import Index
from recruit.index.removal import write_without
from recruit.index.segment import IndexedPost, open_segment, write_segment

SEGMENT_POSTS = 100_000
