course: My course

data:
  from-scratch-welds.csv:
    path: data/from-scratch-welds.csv
    credit: Simulated welds, and whether each cracked under load. They describe no real process.

assignments:
  - id: from-scratch
    title: Logistic regression from scratch
    data: [from-scratch-welds.csv]
    # It holds solution markers, so students fill it in and hand it in with the notebook.
    release: [logistic.py]
    dataset: {file: from-scratch-welds.csv, target: cracked}
    partitions: {task: 3, train: [X_train, y_train], test: [X_test, y_test]}
    invariants:
      split_disjoint: {}
      no_leakage: {}
    tasks:
      - {id: 1, title: The loss and its gradient, points: 40}
      - {id: 2, title: The classifier, points: 40}
      - {id: 3, title: Train and test, points: 20}
