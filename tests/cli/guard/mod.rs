//! Guards: setting them on a rule, and stopping an agent's calls.

mod setting;
