------------------------------------------------------------------------------------------ Search

-- Summaries are searched too.
INSERT OR IGNORE INTO pending SELECT id FROM captured WHERE kind = 'compaction';
