course: My course

data:
  classifier-pumps.csv:
    path: data/classifier-pumps.csv
    credit: Simulated pumps, and whether each failed within a month. They describe no real machines.

assignments:
  - id: classifier
    title: Find the rare class
    data: [classifier-pumps.csv]
    dataset: {file: classifier-pumps.csv, target: failed}
    partitions: {task: 1, train: [X_train, y_train], test: [X_test, y_test]}
    baseline: [DummyClassifier]
    invariants:
      split_disjoint: {}
      no_leakage: {}
      test_once: {opens: 3}
      figure_panels:
        panels:
          - {task: 3, name: ROC curve, kind: line, shows: [{values: tpr, against: fpr}]}
          - {task: 4, name: confusion matrix, kind: field, shows: [{values: confusion}]}
    tasks:
      - {id: 1, title: Hold out test rows, points: 20}
      - {id: 2, title: Weight the classes, points: 30}
      - {id: 3, title: Draw the ROC curve, points: 25}
      - {id: 4, title: Count the errors, points: 25}
