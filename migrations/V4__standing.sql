-- Format 4. No fact is touched.

PRAGMA user_version = 4;
