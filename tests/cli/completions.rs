//! Shell completions and man pages.

use crate::support::Sandbox;
use crate::{assert_has, assert_lacks};

#[cfg(unix)]
#[test]
fn bash_completes_commands_and_their_options() {
    let sandbox = Sandbox::outside_git();
    sandbox.write("ledger.bash", sandbox.ok(&["completions", "bash"]));
    let complete = |words: &str| {
        let script = format!(
            r#"source ledger.bash; COMP_WORDS=({words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
               _ledger ledger "${{COMP_WORDS[COMP_CWORD]}}" "${{COMP_WORDS[COMP_CWORD - 1]}}"
               echo "${{COMPREPLY[@]}}""#
        );
        crate::support::finish(sandbox.program("bash", &["-c", &script]), b"").success()
    };
    assert_eq!(complete("ledger swe"), "sweep\n");
    assert_eq!(complete("ledger add --rej"), "--rejected\n");
}

#[test]
fn every_shell_gets_a_script_and_nothing_is_written() {
    let sandbox = Sandbox::outside_git();
    let before = sandbox.snapshot();
    for shell in ["bash", "elvish", "fish", "powershell", "zsh"] {
        assert_has!(sandbox.ok(&["completions", shell]), "ledger", "sweep", "rejected");
    }
    assert_eq!(sandbox.snapshot(), before);
}

#[test]
fn one_known_shell_or_the_man_pages_must_be_asked_for() {
    let sandbox = Sandbox::outside_git();
    assert_has!(sandbox.refused(&["completions", "tcsh"]), "tcsh", "bash", "zsh");
    assert_has!(sandbox.refused(&["completions"]), "SHELL", "--man");
    assert_has!(sandbox.refused(&["completions", "zsh", "--man", "man1"]), "cannot be used with");
}

#[test]
fn each_command_gets_a_man_page() {
    let sandbox = Sandbox::outside_git();
    sandbox.ok(&["completions", "--man", "share/man1"]);
    let overview = sandbox.read("share/man1/ledger.1");
    assert_has!(overview, ".TH ledger 1", r"ledger\-sweep(1)");
    assert_lacks!(overview, r"ledger\-help(1)");
    assert_has!(sandbox.read("share/man1/ledger-add.1"), r"\-\-rejected", "Example");
    assert_has!(sandbox.read("share/man1/ledger-sweep-record.1"), "FILE");
}
