course: Generalisation and model selection

data:
  esol.csv:
    url: https://deepchemdata.s3-us-west-1.amazonaws.com/datasets/delaney-processed.csv
    sha256: 8c06a76f0c6487d29ab0f903e6a7a7139f189ab3c1178f159c8be8964602f189
    credit: ESOL solubility data by John S. Delaney (2004), as DeepChem distributes it.
  concrete.csv:
    path: data/concrete.csv
    credit: >-
      Concrete compressive strength by I-Cheng Yeh (1998), from the UCI Machine Learning Repository, as the R
      package modeldata has it. CC BY 4.0.
  tensile.csv:
    path: data/tensile.csv
    credit: >-
      Simulated tensile tests, data set MDS-1 of mdsdata 0.1.5. Copyright (c) 2023 Stefan Sandfeld, MIT licence.
  nanoindentation.csv:
    path: data/nanoindentation.csv
    credit: >-
      Nanoindentation of Cu-Cr composites by Chen Zhang, Clémence Bos, Stefan Sandfeld and Ruth Schwaiger (2023),
      data set MDS-5 of mdsdata 0.1.5. Copyright (c) 2023 Stefan Sandfeld, MIT licence.
  water.csv:
    path: data/water.csv
    credit: >-
      Pressure of water at 1000 kg/m3, computed with CoolProp 8.2.0 (Bell et al. 2014, MIT licence) from the
      IAPWS-95 formulation (Wagner and Pruss 2002).

assignments:
  - id: model-selection
    title: "Model selection: choose, explain, then test"
    data: [esol.csv]
    dataset:
      file: esol.csv
      target: measured log solubility in mols per litre
    partitions: {task: 1, train: [X_dev, y_dev], test: [X_test, y_test]}
    baseline: [DummyRegressor]
    limits: {cell_seconds: 50, notebook_seconds: 300}
    invariants:
      split_disjoint: {}
      no_leakage: {}
      search_budget: {limit: 10, own_limits: {9: 4}}
      test_once: {opens: 7}
      figure_panels:
        panels:
          - task: 5
            name: importance bar chart
            kind: bars
            shows: [{values: importance.importances_mean}]
            labels: [value]
          - task: 7
            name: parity plot
            kind: points
            shows: [{values: pred_test, against: y_test}]
            identity_line: true
    tasks:
      - {id: 1, title: Set the test rows aside, points: 10}
      - {id: 2, title: Declare the search, points: 12}
      - {id: 3, title: Cross-validate the whole search, points: 14}
      - {id: 4, title: Compare with doing nothing, points: 8}
      - {id: 5, title: Ask what the model relies on, points: 12}
      - {id: 6, title: "Choose, and freeze", points: 10}
      - {id: 7, title: Open the test rows, points: 14}
      - id: 8
        title: Make a recommendation
        points: 20
        written:
          sentences: [8, 12]
          rubric:
            - {points: 3, text: "Recommends a use that fits the size of the error, and names one that does not."}
            - {points: 4, text: "Quotes their own outer RMSE with its spread, test RMSE and baseline."}
            - {points: 3, text: "States the selection rule (lowest inner RMSE of ten) and what it selected."}
            - {points: 4, text: "Explains that choosing the family by outer scores would make them optimistic."}
            - {points: 4, text: "Says that a random split does not test new chemistry, and proposes a check."}
            - {points: 2, text: Gives the library versions and the seeds.}
      - {id: 9, title: The same method for a classifier, points: 5, optional: true}

  - id: grouped-cv
    title: "Grouped cross-validation: rows that are not independent"
    data: [concrete.csv]
    dataset:
      file: concrete.csv
      target: compressive_strength
      groups: [cement, blast_furnace_slag, fly_ash, water, superplasticizer, coarse_aggregate, fine_aggregate]
    partitions: {task: 1, train: [X_dev, y_dev], test: [X_test, y_test]}
    baseline: [DummyRegressor]
    limits: {cell_seconds: 60, notebook_seconds: 300}
    invariants:
      split_disjoint: {}
      no_leakage: {}
      search_budget: {limit: 10, exempt: [5]}
      test_once: {opens: 6}
      figure_panels:
        panels:
          - task: 4
            name: comparison of the two kinds of fold
            shows: [{values: comparison.random}, {values: comparison.grouped}]
            labels: [value]
            legend: true
          - task: 5
            name: validation curve
            shows: [{values: depth_curve.train}, {values: depth_curve.validation}]
            curves: 3
            legend: true
          - task: 5
            name: learning curve of the line
            shows: [{values: line_curve.train}, {values: line_curve.validation}]
            curves: 3
            legend: true
          - task: 5
            name: learning curve of the tree
            shows: [{values: tree_curve.train}, {values: tree_curve.validation}]
            curves: 3
            legend: true
    tasks:
      - {id: 1, title: Hold out whole mixes, points: 12}
      - {id: 2, title: "Add what engineers know, and declare the models", points: 14}
      - {id: 3, title: Compare them on random folds, points: 12}
      - {id: 4, title: Compare them on new mixes, points: 14}
      - {id: 5, title: Tell bias from variance, points: 16}
      - {id: 6, title: "Freeze the winner, and test it once", points: 12}
      - id: 7
        title: Explain what you saw
        points: 20
        written:
          sentences: [6, 10]
          rubric:
            - {points: 5, text: "Gives the line the bias: its two curves meet, well above the boosted trees."}
            - {points: 5, text: "Gives the tree the variance, from the gap between its curves, and names a remedy."}
            - {points: 6, text: "Explains that random folds put a mix on both sides, which a tree can memorise and a line cannot."}
            - {points: 4, text: "Quotes their own grouped or test RMSE for a new mix, and says why."}

  - id: ensembles
    title: Bias, variance and tree ensembles
    data: [tensile.csv]
    dataset:
      file: tensile.csv
      where: {temperature: 0}
      target: stress
    partitions: {task: C, train: [X_train, y_train], test: [X_test, y_test]}
    # Task B fits 3,650 forests in one cell: near four minutes on one ordinary core.
    limits: {cell_seconds: 1200, notebook_seconds: 1500}
    invariants:
      split_disjoint: {}
      # These tasks cross-validate over all the rows, and have no part in task C's split.
      no_leakage: {exempt: [A, B, F]}
      figure_panels:
        panels:
          - task: A
            name: panel for degree 1
            shows: [{values: parts.1.bias2}, {values: parts.1.variance}, {values: parts.1.total}]
            curves: 4
            legend: true
          - task: A
            name: panel for degree 3
            shows: [{values: parts.3.bias2}, {values: parts.3.variance}, {values: parts.3.total}]
            curves: 4
            legend: true
          - task: A
            name: panel for degree 9
            shows: [{values: parts.9.bias2}, {values: parts.9.variance}, {values: parts.9.total}]
            curves: 4
            legend: true
          - task: B
            name: panel of SD against K
            shows: [{values: cv_summary.sd}]
          - task: C
            name: forest panel
            shows: [{values: forest_mse}]
            x_scale: log
            curves: 3
            legend: true
          - task: C
            name: XGBoost panel
            shows: [{values: xgb_mse}]
            x_scale: log
            curves: 3
            legend: true
    tasks:
      - {id: A, title: Take the error apart, points: 28}
      - {id: B, title: "How noisy is cross-validation?", points: 24}
      - {id: C, title: "Grow a forest, and boost", points: 28}
      - id: D
        title: "Why ensembles, and when not?"
        points: 20
        written:
          sentences: [5, 8]
          rubric:
            - {points: 6, text: "Says that averaging cuts variance and boosting cuts bias, until it fits noise."}
            - {points: 4, text: "Says why trees suit small tables: few rows, and columns that mean something alone."}
            - {points: 6, text: "Says why images favour networks: spatial structure, learned features, much data."}
            - {points: 4, text: Supports the argument with at least two of their own numbers.}
      - id: E
        title: A pretrained model for tables
        points: 5
        optional: true
        written:
          sentences: [3, 5]
          saved_output: true
          rubric:
            - {points: 3, text: "The saved output gives both models' RMSE, bootstrap interval and time."}
            - {points: 2, text: The reflection weighs the difference against the intervals and the time.}
      - {id: F, title: When the data move, points: 5, optional: true}
