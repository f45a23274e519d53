//! Remotes as people set them up, and as hosts treat them.

use super::{REF, clone, counts, hub, items, on_hub};
use crate::{assert_has, assert_lacks};

#[test]
fn with_a_push_url_it_reads_both_places_and_writes_one() {
    let hub = hub();
    let (ana, ben) = (clone(&hub, "ana"), clone(&hub, "ben"));
    let fork = hub.in_dir("../fork.git");
    fork.git(&["init", "-q", "--bare"]);
    ana.git(&["remote", "set-url", "--push", "origin", fork.dir.to_str().unwrap()]);
    for number in 0..2 {
        ben.add(&["note", &format!("Upstream {number}")]);
        ben.ok(&["sync"]);
        ana.add(&["note", &format!("Downstream {number}")]);
        assert_eq!(ana.json(&["sync", "--dry-run"])["sent"], 2);
        assert_eq!((counts(&ana), counts(&ana)), ((2, 1), (0, 0)));
    }
    assert_has!(on_hub(&fork), "Downstream 0", "Downstream 1");
    assert_lacks!(on_hub(&hub), "Downstream");
}

#[test]
fn settings_that_are_about_pushing_code_do_not_apply() {
    let hub = hub();
    let ana = clone(&hub, "ana");
    ana.git(&["branch", "private"]);
    for (name, value) in
        [("remote.origin.mirror", "true"), ("push.gpgSign", "true"), ("push.pushOption", "ci.skip")]
    {
        ana.git(&["config", name, value]);
    }
    ana.add(&["note", "Mine"]);
    assert_eq!(counts(&ana), (1, 0));
    assert_eq!(
        hub.git(&["for-each-ref", "--format=%(refname)"]),
        format!("refs/heads/main\n{REF}\n")
    );
}

#[test]
fn an_inherited_git_dir_turns_nothing_to_another_repository() {
    let (ours, theirs) = (hub(), hub());
    let other = clone(&theirs, "other").dir;
    let ana = clone(&ours, "ana")
        .with_env("GIT_DIR", other.join(".git").to_str().unwrap())
        .with_env("GIT_WORK_TREE", other.to_str().unwrap());
    ana.add(&["note", "Mine"]);
    ana.ok(&["sync"]);
    assert_has!(on_hub(&ours), "Mine", "\"author\":\"ana\"");
    assert_eq!(theirs.git(&["for-each-ref", REF]), "");
}

#[test]
fn a_host_that_refuses_or_drops_the_ref_is_explained() {
    let hub = hub();
    let ana = clone(&hub, "ana");
    ana.add(&["note", "Mine"]);
    hub.git(&["config", "receive.hideRefs", "refs/ledger"]);
    assert_has!(
        ana.run(&["sync"], "").stderr,
        "the host refuses refs/ledger/shared",
        "ledger sync URL"
    );
    hub.git(&["config", "--unset", "receive.hideRefs"]);
    assert_lacks!(ana.ok(&["sync"]), "deleted");
    hub.git(&["update-ref", "-d", REF]);
    assert_has!(ana.ok(&["sync"]), "sent 1 item", "was deleted or rewritten");
    assert_eq!(ana.json(&["sync"])["restarted"], false);
    let ben = clone(&hub, "ben");
    ben.ok(&["sync"]);
    assert_eq!(items(&ben).len(), 1);
}
