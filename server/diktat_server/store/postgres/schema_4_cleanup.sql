-- Drops the objects that let replicas of schema 1 share a database with later ones.

-- The lock is taken first, so that it cannot deadlock with a batch of writes.
SET LOCAL lock_timeout = '3s';
LOCK TABLE diktat.matches;

DROP TRIGGER match_damaged ON diktat.matches;
DROP FUNCTION diktat.end_now, diktat.read, diktat.beat;
DROP TABLE diktat.old_replicas;

