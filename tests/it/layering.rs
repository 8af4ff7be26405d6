//! The imports of `src/` follow the table in `docs/architecture.md`, and form no circle.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use petgraph::algo::tarjan_scc;
use petgraph::graph::DiGraph;
use walkdir::WalkDir;

use crate::support::project_path;

/// A path from the root of the crate.
type Module = Vec<String>;

/// The code of each module, without its comments and its tests.
fn modules() -> BTreeMap<Module, String> {
    let root = project_path("src");
    let files = WalkDir::new(&root).into_iter().map(|entry| entry.unwrap().into_path());
    let mut found = BTreeMap::new();
    for file in files.filter(|file| file.extension().is_some_and(|end| end == "rs")) {
        let path = file.strip_prefix(&root).unwrap().with_extension("");
        let mut module: Module = path.iter().map(|part| part.to_string_lossy().into()).collect();
        module.retain(|part| !["mod", "lib"].contains(&part.as_str()));
        if !module.iter().any(|part| ["main", "testing", "tests"].contains(&part.as_str())) {
            let text = fs::read_to_string(file).unwrap();
            let lines = text.lines().take_while(|line| *line != "mod tests {");
            let code: Vec<&str> = lines.filter(|line| !line.trim().starts_with("//")).collect();
            found.insert(module, code.join("\n"));
        }
    }
    found
}

/// Reads a path such as `a::{b, c::d}` from the front of `text`, and gives each that it stands for.
fn paths(text: &mut &str) -> Vec<Module> {
    *text = text.trim_start();
    if let Some(rest) = text.strip_prefix('{') {
        *text = rest;
        let mut all = Vec::new();
        loop {
            all.extend(paths(text));
            let (skipped, rest) = text.split_at(text.find([',', '}']).unwrap() + 1);
            *text = rest;
            if skipped.ends_with('}') {
                all.retain(|path| !path[0].is_empty());
                return all;
            }
        }
    }
    let (name, rest) = text.split_at(text.find(|c| !is_in_name(c)).unwrap_or(text.len()));
    *text = rest.strip_prefix("::").unwrap_or(rest);
    let tails = if rest.starts_with("::") { paths(text) } else { vec![Module::new()] };
    tails.into_iter().map(|tail| [vec![name.to_owned()], tail].concat()).collect()
}

fn is_in_name(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// Each module, with each other that its code names.
fn imports(modules: &BTreeMap<Module, String>) -> BTreeSet<(Module, Module)> {
    let mut found = BTreeSet::new();
    for (module, code) in modules {
        let child = |name: &str| [module.clone(), vec![name.to_owned()]].concat();
        // Within an inline module, `super` is the file itself.
        let is_inline = code.lines().any(|line| line.contains("mod ") && line.ends_with('{'));
        for (end, _) in code.match_indices("::") {
            let before = code[..end].trim_end_matches(is_in_name);
            let mut target = match &code[before.len()..end] {
                _ if before.ends_with("::") || before.ends_with("pub(in ") => continue,
                "crate" => Module::new(),
                "super" if !is_inline => module[..module.len() - 1].to_vec(),
                "self" => module.clone(),
                name if modules.contains_key(&child(name)) => child(name),
                _ => continue,
            };
            let mut rest = &code[end + 2..];
            while let Some(after) = rest.strip_prefix("super::") {
                (_, rest) = (target.pop(), after);
            }
            for path in paths(&mut rest) {
                let mut imported = [target.clone(), path].concat();
                while !modules.contains_key(&imported) {
                    imported.pop();
                }
                found.extend((imported != *module).then(|| (module.clone(), imported)));
            }
        }
    }
    found
}

/// The groups of files and folders of one folder that import each other.
fn circles(imports: &BTreeSet<(Module, Module)>) -> Vec<BTreeSet<String>> {
    let (mut graph, mut nodes) = (DiGraph::<String, ()>::new(), BTreeMap::new());
    for (from, to) in imports {
        let folder = from.iter().zip(to).take_while(|(left, right)| left == right).count();
        let [from, to] = [from, to].map(|module| {
            let entry = module.get(folder).map_or("mod", String::as_str);
            let name = [&module[..folder], &[entry.to_owned()]].concat().join("/");
            *nodes.entry(name.clone()).or_insert_with(|| graph.add_node(name))
        });
        graph.add_edge(from, to, ());
    }
    let groups = tarjan_scc(&graph).into_iter().filter(|group| group.len() > 1);
    groups.map(|group| group.into_iter().map(|node| graph[node].clone()).collect()).collect()
}

#[test]
fn no_imports_form_a_circle() {
    let imports = imports(&modules());
    assert!(imports.len() > 500, "only {} imports were read", imports.len());
    assert_eq!(circles(&imports), []);
}

#[test]
fn a_circle_is_seen_however_it_is_spelt() {
    let sources = [
        ("", "mod a; mod b;"),
        ("a", "pub use x::X;"),
        ("a/x", "use super::{y::{Y, Z as W}, z};"),
        ("a/y", "fn f() { crate::a::x::g() }"),
        ("a/z", "use super::super::b::B;"),
        ("b", "use crate::{\n    a::X,\n};"),
    ];
    let module = |path: &str| path.split_terminator('/').map(str::to_owned).collect();
    let modules = sources.iter().map(|(path, code)| (module(path), code.to_string())).collect();
    let found: BTreeSet<_> = circles(&imports(&modules)).into_iter().collect();
    let expected = [["a", "b"], ["a/x", "a/y"]].map(|group| group.map(String::from).into());
    assert_eq!(found, expected.into());
}

#[test]
fn no_folder_imports_one_below_it_in_the_table() {
    let page = include_str!("../../docs/architecture.md");
    let rows = page.lines().skip_while(|line| !line.starts_with("| under `src/`")).skip(2);
    let names = rows.map_while(|row| row.strip_prefix("| `")?.split(['/', '.']).next());
    let order: Vec<&str> = names.chain(["cli"]).collect();
    let rank = |name: &str| {
        order.iter().position(|own| *own == name).unwrap_or_else(|| panic!("{name} has no row"))
    };
    for trusted in ["core", "kernel"] {
        assert!(rank(trusted) < rank("tactics"), "{trusted} must not be able to import a tactic");
    }
    for (from, to) in imports(&modules()).iter().filter(|(from, _)| !from.is_empty()) {
        let is_above = to.first().is_some_and(|folder| rank(folder) <= rank(&from[0]));
        assert!(is_above, "{} imports crate::{}", from.join("/"), to.join("::"));
    }
}
