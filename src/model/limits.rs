//! Stated limits on input, each well above what real use brings.

/// Characters in one item, all of its fields together. A long decision record has about 20,000.
pub const ITEM_CHARS: usize = 100_000;

/// Patterns that guard one rule, and characters in one of them.
pub const PATTERNS: usize = 50;
pub const PATTERN_CHARS: usize = 200;

/// Bytes in one sweep document or imported note file.
pub const DOCUMENT_BYTES: usize = 4 << 20;

/// Entries of every sort in one sweep or imported file. A long session gives about forty.
pub const SWEEP_ENTRIES: usize = 10_000;

/// Lines in one sweep or notes file, or values in a JSON sweep. Each takes far more memory than
/// its text.
pub const SWEEP_VALUES: usize = 200_000;

/// Punctuation marks in one notes file, each of which may be markup. 4 MiB of prose has a third.
pub const NOTES_MARKS: usize = 1_000_000;

/// Characters in one search. A pasted error message has a few hundred.
pub const QUERY_CHARS: usize = 10_000;

/// Bytes that the result of one `ledger sql` may take in memory.
pub const RESULT_BYTES: usize = 256 << 20;

/// Characters kept of one captured message. Anything longer is a paste, so its ends are kept.
pub const MESSAGE_CHARS: usize = 32_000;

/// Characters kept of one compaction summary.
pub const SUMMARY_CHARS: usize = 200_000;

/// Bytes in one transcript line, once the middles of its long strings are dropped.
pub const LINE_BYTES: usize = 16 << 20;

/// Entries read of any list in a transcript line: blocks, questions, options or tasks.
pub const LIST_ENTRIES: usize = 500;

/// A counter in a fact from outside. Half the range stays free, so that it can always be outranked.
pub const COUNTER: u32 = u32::MAX / 2;

/// How far a teammate's counter may be ahead of the highest known for its item.
pub const COUNTER_STEP: u32 = 1_000;

/// Bytes in one shared fact: room for the longest item, in any script.
pub const SHARED_BYTES: usize = 1 << 20;

/// Bytes in one batch on a remote. Hosts refuse large files, and a batch is read whole.
pub const BATCH_BYTES: usize = 8 << 20;

/// Bytes taken in by one sync: about three million facts.
pub const SYNC_BYTES: u64 = 1 << 30;

/// Characters in a teammate's name.
pub const AUTHOR_CHARS: usize = 60;
