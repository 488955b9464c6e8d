use std::path::Path;

use super::*;

#[tokio::test]
async fn the_examples_do_what_they_say() {
    let examples = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/workflows");
    let rig = Rig::new();
    for name in ["morning-summary.nika", "count-words.nika", "publish-draft.nika", "notes/today.md"]
    {
        rig.write(name, fs::read(examples.join(name)).unwrap());
    }

    assert_says(&rig.run(&["run", "publish-draft.nika"]).await.expect(4), "--answer review=");
    assert!(!rig.path("announcement.md").exists());
    let trace = trace(&rig);
    rig.run(&["run", "publish-draft.nika", "--resume", &trace, "--answer", "review=yes"])
        .await
        .expect(0);
    assert!(rig.read("announcement.md").contains("three replicas"));

    rig.run(&["run", "morning-summary.nika"]).await.expect(0);
    assert_eq!(rig.read("summary.md"), rig.read("notes/today.md"));
    assert_eq!(rig.run(&["run", "count-words.nika"]).await.expect(0).json()["words"], json!([9]));
}
