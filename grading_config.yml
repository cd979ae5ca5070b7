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

  - id: learning-curves
    title: "Learning curves: train, validate, test"
    data: [nanoindentation.csv]
    dataset: {file: nanoindentation.csv, target: label}
    partitions: {task: 2, train: train_set, validation: val_set, test: test_set}
    baseline: [DummyClassifier]
    limits: {cell_seconds: 120}
    tasks:
      - {id: 1, title: A data set that torch can read, points: 8}
      - {id: 2, title: "Three parts, a scale and a baseline", points: 10}
      - {id: 3, title: The network, points: 6}
      - {id: 4, title: The training loop, points: 16}
      - {id: 5, title: The decision boundary, points: 6}
      - {id: 6, title: The learning curve, points: 12}
      - {id: 7, title: Nearest neighbours, points: 8}
      - {id: 8, title: Choose the hidden size, points: 7}
      - {id: 9, title: "Test, once", points: 7}
      - id: 10
        title: How many rows are enough?
        points: 7
        written:
          sentences: [3, 6]
          rubric:
            - {text: "Says where the curve levels off, with numbers from their own learning curve", points: 3}
            - {text: "Qualifies it: 93 validation rows are noisy, or more rows also mean more steps", points: 2}
            - {text: "Gives advice that follows from the small gap and the overlap of the classes", points: 2}
      - id: 11
        title: Which boundary is smoother?
        points: 6
        written:
          sentences: [3, 6]
          rubric:
            - {text: "Describes both boundaries as drawn, and names the smoother", points: 2}
            - {text: "Explains it: weights fitted to all rows, against a vote of five neighbours", points: 2}
            - {text: "Weighs the difference in accuracy against the size of the validation set", points: 2}
      - id: 12
        title: Why not tune on the test rows?
        points: 7
        written:
          sentences: [3, 6]
          rubric:
            - {text: "Explains that the best of several noisy scores is too hopeful, with no rows left to check it", points: 3}
            - {text: "Quotes their own validation accuracy, test accuracy and baseline", points: 2}
            - {text: "Claims no more than the standard error allows", points: 2}
    invariants:
      split_disjoint: {}
      no_leakage: {}
      test_once: {opens: 9}
      figure_panels:
        panels:
          - {task: 1, name: class scatter, kind: points, legend: true, shows: [{values: indents.hardness, against: indents.modulus}]}
          - {task: 4, name: loss curves, curves: 2, legend: true, shows: [{values: history.train_loss}, {values: history.val_loss}]}
          - {task: 4, name: accuracy curves, curves: 2, legend: true, shows: [{values: history.train_accuracy}, {values: history.val_accuracy}]}
          - {task: 5, name: decision boundary of the network, kind: field}
          - task: 6
            name: learning curve of the loss
            legend: true
            shows:
              - {values: learning_curve.train_loss, against: learning_curve.size}
              - {values: learning_curve.val_loss, against: learning_curve.size}
          - task: 6
            name: learning curve of the accuracy
            legend: true
            shows:
              - {values: learning_curve.train_accuracy, against: learning_curve.size}
              - {values: learning_curve.val_accuracy, against: learning_curve.size}
          - {task: 7, name: decision boundary of k-NN, kind: field}

  - id: bias-variance
    title: "Bias and variance: approximation against learning"
    limits: {cell_seconds: 90}
    tasks:
      - {id: 1, title: The best approximation, points: 14}
      - {id: 2, title: One training set, points: 12}
      - {id: 3, title: Many training sets, points: 18}
      - {id: 4, title: The four curves against N, points: 12}
      - {id: 5, title: Many noisy training sets, points: 14}
      - {id: 6, title: The four curves with noise, points: 10}
      - id: 7
        title: Which model would you choose?
        points: 10
        written:
          sentences: [4, 7]
          rubric:
            - {text: "Explains the result at N = 2 with their own bias² and variance for both models", points: 4}
            - {text: "Reads the crossover from their curves, and says that variance fell while bias stayed", points: 3}
            - {text: "Explains why E_in always favours the more flexible model", points: 3}
      - id: 8
        title: What does noise change?
        points: 10
        written:
          sentences: [4, 7]
          rubric:
            - {text: "Says that bias² stays and variance rises, with their own numbers", points: 4}
            - {text: "Shows that E_out against noisy labels gains about σ²", points: 3}
            - {text: "Matches the remedies: data for variance, another model for bias, none for noise", points: 3}
    invariants:
      figure_panels:
        panels:
          - {task: 1, name: plot of a model's best fit, count: 2, curves: 2, legend: true}
          - {task: 1, name: table of numbers, kind: text}
          - {task: 2, name: plot of a model's fit to one training set, count: 2, kind: points, curves: 2}
          - {task: 2, name: table of numbers, kind: text}
          - {task: 3, name: plot of a model's average fit, count: 2, curves: 2}
          - {task: 3, name: table of numbers, kind: text}
          - {task: 4, name: plot of a model's four curves, count: 2, curves: 4, legend: true}
          - {task: 4, name: table of numbers, kind: text}
          - {task: 5, name: plot of a model's average fit, count: 2, curves: 2}
          - {task: 5, name: table of numbers, kind: text}
          - {task: 6, name: plot of a model's four curves, count: 2, curves: 4, legend: true}
          - {task: 6, name: table of numbers, kind: text}

  - id: model-families
    title: Model families, and where they fail
    data: [water.csv]
    dataset: {variable: lag_table, target: temperature, time: minute}
    partitions: {task: 11, train: [X_train, y_train], test: [X_test, y_test]}
    limits: {cell_seconds: 90}
    tasks:
      - {id: 1, title: Polynomial features, points: 6}
      - {id: 2, title: Ridge and lasso, points: 7}
      - {id: 3, title: A small tree, points: 4}
      - {id: 4, title: A network is a sum of units, points: 6}
      - {id: 5, title: An input in the millions, points: 4}
      - {id: 6, title: Physics in the loss, points: 7}
      - {id: 7, title: A Gaussian process and its band, points: 6}
      - {id: 8, title: The marginal likelihood, points: 6}
      - {id: 9, title: "Four families, far from home", points: 6}
      - {id: 10, title: "Four optimisers, one problem", points: 10}
      - {id: 11, title: "A lag table, split by time", points: 6}
      - {id: 12, title: Choose the forecaster, points: 6}
      - {id: 13, title: Test it against persistence, points: 6}
      - id: 14
        title: Why each family fails as it does
        points: 12
        written:
          sentences: [6, 10]
          rubric:
            - {text: "Polynomial and tree: the highest power takes over, and the last leaf goes on for ever", points: 3}
            - {text: "Network and GP: tanh units saturate, and the GP returns to its prior mean", points: 3}
            - {text: "Uses their own numbers to show that training error gave no warning, and discusses the GP's band", points: 3}
            - {text: "Says what the residual fixed (shape, spread over seeds) and what it could not (slope)", points: 3}
      - id: 15
        title: What the forecast is worth
        points: 8
        written:
          sentences: [4, 7]
          rubric:
            - {text: "Compares their own test RMSE with that of persistence", points: 3}
            - {text: "Explains what a shuffle leaks: shared readings, or knowledge of the future", points: 3}
            - {text: "Names a real limit, such as several steps ahead or new operating conditions", points: 2}
    invariants:
      split_disjoint: {}
      no_leakage: {}
      test_once: {opens: 13}
      time_order: {}
      figure_panels:
        panels:
          - {task: 1, name: plot of the polynomials, curves: 3, legend: true}
          - {task: 2, name: validation curve, x_scale: log, y_scale: log, legend: true, shows: [{values: ridge_rmse}, {values: lasso_rmse}]}
          - {task: 3, name: plot of the tree, shows: [{values: tree_curve}]}
          - {task: 4, name: plot of a network's units, count: 2, curves: 4, legend: true}
          - {task: 5, name: plot of the two networks, legend: true}
          - {task: 6, name: plot of the six networks, curves: 6, legend: true}
          - {task: 7, name: plot of a Gaussian process, count: 3, curves: 2}
          - {task: 8, name: plot of the marginal likelihood, x_scale: log, shows: [{values: likelihoods}]}
          - {task: 9, name: plot of a family's extrapolation, count: 4, kind: line}
          - {task: 10, name: plot of the optimisers, curves: 4, y_scale: log, legend: true}
          - {task: 13, name: plot of the forecast, legend: true, shows: [{values: forecast}, {values: y_test}]}
