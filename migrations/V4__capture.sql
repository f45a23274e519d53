----------------------------------------------------------------------------------------- Capture

-- For an `undo`, when the first message that it takes back was sent.
ALTER TABLE session_event ADD COLUMN since INTEGER;

-- Transcripts are read once more, for the plans and rewinds that earlier releases passed over.
UPDATE bookmark SET settled = NULL, state = '';
