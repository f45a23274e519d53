//! Pointing out twins, opposites, and what leaned on a superseded item.

use crate::support::Sandbox;
use crate::support::agent::Agent;
use crate::{assert_has, assert_lacks};

#[test]
fn add_points_out_a_twin_or_a_likely_opposite() {
    let cases = [
        ("decision", "Queue all the billing events in Postgres", Some("resembles")),
        ("decision", "Queue events in Kafka", Some("may go against")),
        ("decision", "Put events on Redis streams", Some("may go against")),
        ("constraint", "Never queue events in Postgres", Some("may go against")),
        ("decision", "Cache sessions in memory", None),
    ];
    for (kind, text, verb) in cases {
        let project = Sandbox::new();
        let id = project.add(&["decision", "Queue events in Postgres", "--rejected=Redis streams"]);
        let printed = project.ok(&["add", kind, text]);
        match verb {
            Some(verb) => assert_has!(printed, format!("{verb} {id}")),
            None => assert_lacks!(printed, id),
        }
    }
}

#[test]
fn superseding_names_what_may_have_leaned_on_the_old_item() {
    for is_swept in [false, true] {
        let project = Sandbox::new();
        let old = project.add(&["decision", "Queue events in Postgres"]);
        let leaning = project.add(&["decision", "Wake workers by NOTIFY", "--why=Postgres has it"]);
        let apart = project.add(&["decision", "Log events as JSON"]);
        let printed = match is_swept {
            true => project.sweep(&format!("decision: Queue events in Kafka\n  supersedes: {old}")),
            false => {
                project.ok(&["add", "decision", "Queue events in Kafka", "--supersedes", &old])
            }
        };
        assert_has!(printed, "May have leaned", leaning);
        assert_lacks!(printed, apart);
    }
}

#[test]
fn sweep_begin_lists_what_bears_on_the_session() {
    let project = Sandbox::new();
    let id = project.add(&["decision", "Queue events in Postgres"]);
    let later: String = (0..80).map(|n| format!("decision: Module {n} gets a folder\n")).collect();
    project.sweep(&later);
    let mut agent = Agent::new(&project, "s1");
    agent.turn("Move the event queue to Kafka", "Done.");
    assert_has!(agent.project.ok(&["sweep", "begin"]), id);
}
