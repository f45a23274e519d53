fn main() {
    // Cargo cannot see that a macro embeds this folder.
    println!("cargo:rerun-if-changed=migrations");
}
