-- Schema 4, for both stores: the finished matches whose stored winners and places ignore the order
-- of forfeits. A server recomputes them from their logs, and empties this table, before it serves.
CREATE TABLE outdated_results (match_id {key} PRIMARY KEY) {clustered};
INSERT INTO outdated_results SELECT id FROM matches WHERE state = 'finished';
