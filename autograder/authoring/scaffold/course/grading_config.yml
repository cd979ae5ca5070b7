course: My course

data:
  houses.csv:
    path: data/houses.csv
    credit: Simulated house prices, in thousands. They describe no real place.

assignments:
  - id: first-model
    title: Tune a model, then test it once
    data: [houses.csv]
    dataset: {file: houses.csv, target: price}
    partitions: {task: 1, train: [X_train, y_train], test: [X_test, y_test]}
    baseline: [DummyRegressor]
    invariants:
      split_disjoint: {}
      no_leakage: {}
      search_budget: {limit: 6}
      test_once: {opens: 3}
      figure_panels:
        panels:
          - task: 3
            name: parity plot
            kind: points
            shows: [{values: predictions, against: y_test}]
    tasks:
      - {id: 1, title: Hold out test rows, points: 20}
      - {id: 2, title: Choose the number of neighbours, points: 30}
      - {id: 3, title: Test once, points: 30}
      - id: 4
        title: Say what you found
        points: 20
        written:
          sentences: [3, 5]
          rubric:
            - {text: Quotes the test RMSE and compares it with the cross-validated one, points: 10}
            - {text: Explains why the test rows must not guide the choice of model, points: 10}
