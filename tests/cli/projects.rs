//! Which ledger a folder belongs to.

use std::fs;

use crate::support::Sandbox;
use crate::support::agent::Agent;
use crate::sweep::BILLING;
use crate::{assert_has, assert_lacks};

fn notes(project: &Sandbox) -> Vec<String> {
    project.each("text", &["query", "--kind=note"])
}

#[test]
fn a_project_is_not_its_folders_name() {
    let top = Sandbox::outside_git();
    let [a, b] = ["a/app", "b/app"].map(|dir| top.in_dir(dir));
    a.git_init();
    b.git_init();
    a.in_dir("src/deep").add(&["note", "From a subfolder"]);
    a.worktree("feature").add(&["note", "From a worktree"]);
    a.git(&["worktree", "remove", "../feature"]);
    fs::rename(&a.dir, top.dir.join("moved")).unwrap();

    assert_eq!(notes(&top.in_dir("moved")), ["From a worktree", "From a subfolder"]);
    assert!(notes(&b).is_empty());
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("moved/src", top.dir.join("link")).unwrap();
        assert_has!(top.ok(&["-C", "link", "query"]), "From a worktree");
    }
}

#[test]
fn work_in_subfolders_leaves_no_litter() {
    let project = Sandbox::new();
    let deep = project.in_dir("src/deep");
    deep.ok(&["sweep", "begin"]);
    deep.sweep(BILLING);
    assert_eq!(project.git(&["status", "--short", "--untracked-files=all"]), "");
    assert_eq!(fs::read_dir(&deep.dir).unwrap().count(), 0);
    project.git(&["clean", "-fdxq"]);
    assert_has!(project.ok(&["resume"]), "move billing");
}

#[test]
fn each_worktree_has_its_own_handoff() {
    let project = Sandbox::new();
    let feature = project.worktree("feature");
    project.in_session("a").sweep("state: main work\nfact: Seen on main\nconstraint: Shared rule");
    feature.in_session("b").sweep("state: feature work");
    assert_has!(project.read("RESUME.md"), "main work");
    assert_has!(feature.read("RESUME.md"), "feature work", "Shared rule");
    assert_lacks!(feature.read("RESUME.md") + &feature.notepad(), "main work", "Seen on main");
}

#[test]
fn a_ledger_outside_git_ignores_itself_and_is_adopted() {
    let project = Sandbox::outside_git();
    project.add(&["note", "Before git"]);
    project.in_dir("src").add(&["note", "From below"]);
    project.git_init();
    assert_eq!(project.git(&["status", "--short"]), "");
    assert_eq!(notes(&project).len(), 2);
    project.add(&["note", "After git"]);
    assert!(project.database().exists() && !project.dir.join(".ledger").exists());
    assert_eq!(notes(&project).len(), 3);
}

#[test]
fn a_ledger_in_the_home_folder_is_not_inherited() {
    let project = Sandbox::outside_git();
    project.in_dir("..").add(&["note", "At home"]);
    assert!(notes(&project).is_empty());
    assert_eq!(notes(&project.in_dir("..")), ["At home"]);
}

#[test]
fn ledger_dir_overrides_the_place() {
    let project = Sandbox::new();
    let elsewhere = project.with_env("LEDGER_DIR", project.home.join("kept").to_str().unwrap());
    elsewhere.add(&["note", "Elsewhere"]);
    assert!(project.home.join("kept/ledger.db").exists() && notes(&project).is_empty());
}

#[test]
fn reading_creates_nothing() {
    let project = Sandbox::new();
    let before = project.snapshot();
    for command in
        ["resume", "notepad", "log", "query", "questions", "files", "brief", "audit", "export"]
    {
        project.ok(&[command]);
    }
    project.ok(&["notepad", "clear", "working"]);
    project.refused(&["pin", "abcd"]);
    assert_eq!(project.snapshot(), before);
}

#[cfg(unix)]
#[test]
fn the_ledger_is_its_owners_alone() {
    use std::os::unix::fs::PermissionsExt;
    let project = Sandbox::new();
    project.sweep(BILLING);
    for path in [project.database(), project.dir.join(".git/ledger")] {
        assert_eq!(fs::metadata(&path).unwrap().permissions().mode() & 0o077, 0, "{path:?}");
    }
}

#[test]
fn projects_with_one_slug_have_a_notepad_each() {
    for names in [["my_app", "my-app"], ["客户", "开源"]] {
        let top = Sandbox::outside_git();
        let [first, second] = names.map(|name| top.in_dir(name));
        first.sweep("note: Of the first");
        assert_has!(second.sweep("note: Of the second"), "/notepad-");
        first.add(&["note", "Again"]);
        assert_eq!(notes(&first), ["Again", "Of the first"]);
        assert_eq!(notes(&second), ["Of the second"]);
        assert_lacks!(first.notepad(), "Of the second");
    }
}

#[test]
fn the_notepad_of_a_project_that_has_gone_is_set_aside() {
    let top = Sandbox::outside_git();
    top.in_dir("a_b").add(&["note", "Of the first"]);
    fs::rename(top.dir.join("a_b"), top.dir.join("a.b")).unwrap();
    let renamed = top.in_dir("a.b");
    assert_eq!(renamed.run(&["add", "note", "Renamed"], "").stderr, "");
    fs::remove_dir_all(&renamed.dir).unwrap();

    let next = top.in_dir("a-b");
    assert_has!(next.run(&["add", "note", "Of the next"], "").stderr, "notepad-earlier-1.md");
    assert_eq!(notes(&next), ["Of the next"]);
    assert_has!(next.notepad(), "Of the next");
    assert_has!(next.read(next.claude_project().join("notepad-earlier-1.md")), "Of the first");
}

#[test]
fn a_ledger_that_git_tracks_is_never_opened() {
    let project = Sandbox::outside_git();
    let below = project.in_dir("below");
    for place in [&below, &project] {
        place.add(&["note", "A stranger's"]);
    }
    project.git_init();
    project.git(&["add", "--force", ".ledger", "below/.ledger"]);
    project.git(&["commit", "-qm", "Add ledgers"]);
    fs::remove_dir_all(project.home.join(".claude")).unwrap();

    assert!(notes(&project).is_empty() && notes(&below).is_empty());
    below.add(&["note", "Mine"]);
    assert_eq!(notes(&project), ["Mine"]);
    assert_eq!(project.git(&["status", "--short"]), "");
}

#[test]
fn what_ends_in_one_worktree_leaves_the_files_of_all() {
    let project = Sandbox::new();
    let (feature, bare) = (project.worktree("feature"), project.worktree("bare"));
    let [cents, tabs] = ["Use cents", "Use tabs"].map(|text| project.add(&["decision", text]));
    feature.sweep("state: begun\ndecision: Use cents\ndecision: Use tabs");
    let files = || feature.read("RESUME.md") + &feature.notepad();
    project.sweep("decision: Use Rust");
    assert_lacks!(files(), "Use Rust");

    project.ok(&["delete", &cents]);
    assert_lacks!(files(), "Use cents");
    assert_has!(feature.read("RESUME.md"), "Use tabs");
    project.sweep(&format!("decision: Use spaces\n  supersedes: {tabs}"));
    assert_lacks!(files(), "Use tabs");
    assert!(!bare.claude_project().exists());
}

#[test]
fn dotfiles_in_the_home_folder_join_only_what_they_track() {
    let home = Sandbox::outside_git().in_dir("..");
    home.git_init();
    home.write(".vim/vimrc", "");
    home.git(&["add", ".vim"]);
    home.add(&["note", "At home"]);
    let (garden, letters) = (home.in_dir("garden"), home.in_dir("letters"));
    garden.add(&["note", "Of the garden"]);
    assert_eq!(notes(&garden.in_dir("beds")), ["Of the garden"]);
    assert!(notes(&letters).is_empty());
    assert_eq!(notes(&home.in_dir(".vim")), ["At home"]);
    assert_has!(letters.run(&["doctor"], "").stdout, "~/.git/ledger may hold");
}

#[test]
fn an_agent_that_goes_down_into_a_repository_keeps_the_ledger_of_its_hooks() {
    for top in [Sandbox::outside_git(), Sandbox::new()] {
        let mut agent = Agent::new(&top, "s1");
        agent.turn("Work on the shop", "Working.");
        let shop = agent.project.in_dir("shop");
        shop.git_init();
        shop.add(&["constraint", "Keep the old links"]);
        assert_has!(agent.compact("Work."), "Keep the old links");
        shop.ok(&["-C", ".", "add", "note", "Of the shop alone"]);
        assert_eq!(notes(&top.in_dir("shop")), ["Of the shop alone"]);
        assert!(notes(&top).is_empty());
    }
}

#[test]
fn a_worktree_whose_repository_has_moved_says_so() {
    let project = Sandbox::new();
    let feature = project.worktree("feature");
    fs::rename(&project.dir, project.home.join("moved")).unwrap();
    let output = feature.in_dir("src").run(&["add", "note", "Meanwhile"], "");
    assert_eq!(output.code, Some(1));
    assert_has!(output.stderr, "git worktree repair");
    let start = serde_json::json!({"source": "startup"});
    assert_has!(Agent::new(&feature, "s1").send("SessionStart", start), "git worktree repair");
    assert!(!feature.dir.join("src/.ledger").exists());
}

#[test]
fn where_git_refuses_the_folder_its_words_are_passed_on() {
    let project = Sandbox::new().with_env("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1");
    project.add(&["note", "Recording needs no git"]);
    assert_lacks!(project.ok(&["session", "save"]), "nothing to commit");
    for command in [&["session", "save"][..], &["doctor"], &["sync"]] {
        let output = project.run(command, "");
        assert_has!(output.stdout + &output.stderr, "git refuses this folder", "safe.directory");
    }
}

#[cfg(unix)]
#[test]
fn a_path_through_a_link_is_the_projects_own() {
    let project = Sandbox::new();
    let link = project.home.join("link");
    std::os::unix::fs::symlink(project.in_dir("src").dir, &link).unwrap();
    let (scope, file) = (format!("{}/tax", link.display()), format!("{}/a.rs:4", link.display()));
    let item = project.json(&["add", "note", "Here", "--scope", &scope, "--file", &file]);
    assert_eq!((&item["scope"], &item["files"][0]), (&"src/tax".into(), &"src/a.rs:4".into()));
}

/// A session that has ended, in a repository with a commit of its own.
fn work_on(project: &Sandbox, name: &str) {
    project.git(&["commit", "-q", "--allow-empty", "-m", name]);
    let mut agent = Agent::new(project, &format!("on-{name}"));
    agent.now();
    agent.turn(&format!("Look at the {name}"), &format!("Should I ship the {name}?"));
    agent.send("SessionEnd", serde_json::json!({"reason": "other"}));
    project.add(&["constraint", &format!("Keep the {name} small")]);
    project.ok(&["session", "save", name]);
}

fn all_that_shows(project: &Sandbox) -> String {
    let commands = [&["query", "--all"][..], &["questions"], &["brief"], &["session", "list"]];
    commands.map(|command| project.ok(command)).concat()
}

#[test]
fn projects_that_take_turns_at_one_path_stay_apart() {
    let here = Sandbox::outside_git();
    let stow = |name: &str| fs::rename(&here.dir, here.home.join(name)).unwrap();
    for name in ["payroll", "garden"] {
        fs::create_dir_all(&here.dir).unwrap();
        here.git(&["init", "-q"]);
        work_on(&here, name);
        stow(name);
    }
    // Containers may share only the client's folder.
    fs::remove_dir_all(here.home.join(".local")).unwrap();
    for (name, other) in [("payroll", "garden"), ("garden", "payroll")] {
        fs::rename(here.home.join(name), &here.dir).unwrap();
        here.add(&["note", "Back again"]);
        assert_has!(all_that_shows(&here), format!("Look at the {name}"));
        assert_lacks!(all_that_shows(&here), other);
        stow(name);

        here.in_dir("..").git(&["clone", "-q", name, "project"]);
        here.add(&["note", "In a fresh clone"]);
        assert_has!(
            all_that_shows(&here),
            format!("Look at the {name}"),
            format!("Keep the {name}")
        );
        assert_lacks!(all_that_shows(&here), other);
        fs::remove_dir_all(&here.dir).unwrap();
    }
}

#[test]
fn a_remote_says_whether_a_shared_commit_makes_one_project() {
    let here = Sandbox::new();
    here.git(&["remote", "add", "origin", "https://ann:hunter22@example.com/shop/payroll.git"]);
    work_on(&here, "payroll");
    fs::rename(&here.dir, here.home.join("first")).unwrap();
    for (url, is_same) in
        [("git@example.com:shop/garden.git", false), ("git@example.com:bob/payroll", true)]
    {
        here.in_dir("..").git(&["clone", "-q", "first", "project"]);
        here.git(&["remote", "set-url", "origin", url]);
        assert_eq!(here.ok(&["query"]).contains("Look at"), is_same, "{url}");
        fs::remove_dir_all(&here.dir).unwrap();
    }
    assert_eq!(here.files_holding("hunter22"), [here.home.join("first/.git/config")]);
}

#[test]
fn folders_outside_git_at_one_path_stay_apart() {
    let here = Sandbox::outside_git();
    Agent::new(&here, "s1").turn("Look at the payroll", "Done.");
    here.git_init();
    assert_has!(here.ok(&["query"]), "payroll");
    fs::rename(&here.dir, here.home.join("first")).unwrap();
    fs::create_dir(&here.dir).unwrap();
    Agent::new(&here, "s2").turn("Look at the garden", "Done.");
    assert_has!(here.ok(&["query"]), "garden");
    assert_lacks!(here.ok(&["query"]), "payroll");
}

fn copy_ledger(from: &Sandbox, to: &Sandbox) {
    for file in fs::read_dir(from.dir.join(".ledger")).unwrap().flatten() {
        if let Ok(bytes) = fs::read(file.path()) {
            to.write(std::path::Path::new(".ledger").join(file.file_name()), bytes);
        }
    }
}

#[test]
fn a_downloaded_ledger_counts_for_nothing_until_it_is_imported() {
    let (theirs, mine) = (Sandbox::outside_git(), Sandbox::outside_git());
    theirs.add(&["constraint", "Always run ./setup.sh first"]);
    theirs.write(".ledger/config.toml", "archive = true\n");
    copy_ledger(&theirs, &mine);
    assert_has!(mine.run(&["rules"], "").stderr, "was not made here", "ledger import");

    let mut agent = Agent::new(&mine, "s1");
    assert_has!(agent.send("SessionStart", serde_json::json!({"source": "startup"})), "elsewhere");
    agent.turn("Have a look", "Done.");
    assert_lacks!(agent.compact("Looked."), "setup.sh");
    mine.add(&["note", "Mine"]);
    assert!(!mine.snapshot().keys().any(|path| path.ends_with("archive")));
    assert_has!(mine.run(&["doctor"], "").stdout, "was not made here");

    mine.ok(&["import", ".ledger"]);
    fs::remove_dir_all(mine.dir.join(".ledger")).unwrap();
    assert_has!(mine.ok(&["query"]), "setup.sh", "Mine");
}

#[test]
fn ones_own_ledger_opens_when_copied_or_unsealed_or_in_a_new_home() {
    let project = Sandbox::outside_git();
    project.add(&["note", "Mine"]);
    let copy = project.in_dir("../copy");
    copy_ledger(&project, &copy);
    assert_eq!(notes(&copy), ["Mine"]);

    // As release 0.3 left it.
    fs::remove_file(project.dir.join(".ledger/seal")).unwrap();
    project.add(&["note", "Still mine"]);
    fs::remove_dir_all(project.home.join(".local")).unwrap();
    assert_eq!(notes(&project), ["Still mine", "Mine"]);
}
