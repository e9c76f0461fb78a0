-- Schema 4, for both stores: every ladder is rated again from its results, by the current model.
-- A server stores the house bots' initial ratings as it starts, and then folds the results.
UPDATE ladders SET rated = 0, rebuild_until = settled, rating_version = rating_version + 1;
DELETE FROM ratings;
