-- Schema 4, for both stores: league settings, and the order of standings.

-- A league by invitation has no house bots and private records, until its owner changes that.
ALTER TABLE ladders ADD COLUMN house_bots integer NOT NULL DEFAULT 0;
ALTER TABLE ladders ADD COLUMN public_records integer NOT NULL DEFAULT 0;
UPDATE ladders SET house_bots = 1, public_records = 1 WHERE invitation = '';

-- A player has a rank once it has a game and its rating is not provisional.
DROP INDEX ratings_best_first;
CREATE INDEX ratings_ranked ON ratings (ladder, mu, player)
WHERE sigma <= 150 AND factions != '{{}}';
CREATE INDEX ratings_unranked ON ratings (ladder, mu, player)
WHERE NOT (sigma <= 150 AND factions != '{{}}');
