-- Derived rows name the versions and models that made them. The defaults match no method, so rows from
-- before are made again, except for those that a hosted model was paid for.
ALTER TABLE readings ADD COLUMN method VARCHAR DEFAULT '{}';
ALTER TABLE evaluator_results ADD COLUMN method VARCHAR DEFAULT '{"judge":"local judge"}';
ALTER TABLE topic_members ADD COLUMN model VARCHAR DEFAULT 'unknown';
ALTER TABLE clusters ADD COLUMN method VARCHAR DEFAULT 'unknown';

UPDATE topic_members SET model = 'no model' WHERE octet_length(vector) = 0;

UPDATE evaluator_results SET method = '{"judge":"hosted"}'
WHERE trajectory IN (SELECT unnest(trajectories) FROM model_calls WHERE purpose = 'evaluator')
  AND issue IN (SELECT issue FROM evaluators WHERE record LIKE '%"question":"%');

-- Each "Watch for" line becomes a reader of its own.
INSERT INTO readings
SELECT trajectory, signature,
       if((signature, trajectory) IN (SELECT (signature, trajectory) FROM unanswered_watches), NULL, version),
       if(trajectory IN (SELECT unnest(trajectories) FROM model_calls WHERE purpose = 'watch'),
          'hosted', 'local judge')
FROM readings CROSS JOIN watched_lines WHERE reader = 'watch';

DELETE FROM readings WHERE reader = 'watch';
DROP TABLE watched_lines;
DROP TABLE unanswered_watches;
