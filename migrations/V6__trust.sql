-------------------------------------------------------------------------------------------- Sync

-- An earlier release may have left out or redacted what it did not know, so each remote is read again.
UPDATE remote SET tip = '';
