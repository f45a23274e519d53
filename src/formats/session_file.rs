//! Session files: all that a fresh chat needs, under eight headings that are always there.

pub const NOT_RUN: &str = "not run this session";
pub const GIT_LABEL: &str = "Git when this was saved:";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Part {
    Building,
    Worked,
    Failed,
    Untried,
    Files,
    Decisions,
    Open,
    Next,
    Setup,
}
