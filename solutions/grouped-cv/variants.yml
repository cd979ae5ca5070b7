mistakes:
  - name: split-by-row
    why: The test rows are drawn at random, so most of their mixes are among the development rows.
    edits:
      - replace: dev_rows, test_rows = next(holdout.split(X, y, groups))
        with: |-
          from sklearn.model_selection import train_test_split
          dev_rows, test_rows = train_test_split(np.arange(len(X)), test_size=0.2, random_state=42)
    caught_by: split_disjoint
    costs: [1]

  - name: leaky-scaler
    why: The aggregates are standardised with a scaler that was fitted on all rows, before the split.
    edits:
      - replace: X = concrete[[*INGREDIENTS, "age"]]
        with: |-
          X = concrete[[*INGREDIENTS, "age"]].copy()
          aggregates = ["coarse_aggregate", "fine_aggregate"]
          X[aggregates] = StandardScaler().fit_transform(X[aggregates])
    caught_by: no_leakage
    costs: [1]

  - name: another-split-seed
    why: The mixes are held out with seed 7. Every later number differs, and is right for that split.
    edits:
      - {replace: "test_size=0.2, random_state=42", with: "test_size=0.2, random_state=7"}
    caught_by: fifth_of_the_mixes
    costs: [1]

  - name: ratio-upside-down
    why: The new feature is cement over water.
    edits:
      - {replace: 'table["water"] / table["cement"]', with: 'table["cement"] / table["water"]'}
    caught_by: water_to_cement
    costs: [2]

  - name: unscaled-process
    why: The Gaussian process measures distances in raw units.
    edits:
      - {replace: "StandardScaler(), process)", with: "process)"}
    caught_by: steps_inside_pipelines
    costs: [2]

  - name: unshuffled-folds
    why: The random folds are consecutive blocks of the table.
    edits:
      - {replace: "KFold(n_splits=5, shuffle=True, random_state=0)", with: KFold(n_splits=5)}
    caught_by: five_random_folds
    costs: [3]

  - name: typed-in-errors
    why: The flexible models' errors on random folds are typed in.
    edits:
      - replace: "random_rmse = pd.DataFrame({name: fold_rmse(model, random_folds) for name, model in models.items()})"
        with: |-
          random_rmse = pd.DataFrame({name: fold_rmse(models[name], random_folds) for name in list(models)[:3]})
          random_rmse[["tree", "MLP", "GP"]] = 6.85, 5.47, 4.85
    caught_by: flexible_models_on_random_folds
    costs: [3]

  - name: folds-ignore-mixes
    why: The grouped folds are grouped by row number, which is no grouping.
    edits:
      - {replace: "split(X_dev, y_dev, groups_dev)", with: "split(X_dev, y_dev, X_dev.index)"}
    caught_by: folds_keep_mixes_whole
    costs: [4]

  - name: over-budget
    why: A loop tries eight more trees in task 4, outside the task that is exempt.
    edits:
      - replace: 'comparison = pd.DataFrame({"random"'
        with: |-
          for leaf in (2, 3, 4, 6, 8, 12, 16, 24):
              print(leaf, fold_rmse(DecisionTreeRegressor(min_samples_leaf=leaf, random_state=0), grouped_folds).mean())
          comparison = pd.DataFrame({"random"
    caught_by: search_budget
    costs: [4]

  - name: half-a-figure
    why: The comparison draws the random folds' errors twice.
    edits:
      - {replace: 'places + 0.2, comparison["grouped"]', with: 'places + 0.2, comparison["random"]'}
    caught_by: figure_panels
    costs: [4]

  - name: curves-on-random-folds
    why: The curves of task 5 use the random folds.
    edits:
      - {replace: '"cv": grouped_folds', with: '"cv": random_folds'}
    caught_by: [curve_over_depth, line_learning_curve, tree_learning_curve]
    costs: [5]

  - name: first-rows-only
    why: The learning curves train on the first rows of each fold.
    edits:
      - {replace: "train_sizes=SIZES, shuffle=True, random_state=0", with: train_sizes=SIZES}
    caught_by: subsets_drawn_at_random
    costs: [5]

  - name: winner-by-random-folds
    why: The winner is the model that the random folds favour.
    edits:
      - {replace: 'comparison["grouped"].idxmin()', with: 'comparison["random"].idxmin()'}
    caught_by: winner_on_grouped_folds
    costs: [6]

  - name: tests-every-model
    why: All six models are scored on the test rows, to see whether the winner was the right one.
    edits:
      - replace: pred_test = final_model.predict(X_test)
        with: |-
          pred_test = final_model.predict(X_test)
          for name, model in models.items():
              print(name, root_mean_squared_error(y_test, clone(model).fit(X_dev, y_dev).predict(X_test)))
    caught_by: test_once
    costs: [6]

  - name: final-fit-on-all-rows
    why: The final model is fitted on the whole table, and then tested on a part of it.
    edits:
      - {replace: "clone(models[winner]).fit(X_dev, y_dev)", with: "clone(models[winner]).fit(X, y)"}
    caught_by: no_leakage
    costs: [6]

  - name: wrong-groups
    why: Two ingredients stand for the mix, X lacks the fly ash, and groups_dev is the top of the table.
    edits:
      - {replace: '[*INGREDIENTS, "age"]]', with: '[*INGREDIENTS[:2], *INGREDIENTS[3:], "age"]]'}
      - {replace: concrete.groupby(INGREDIENTS), with: 'concrete.groupby(["cement", "water"])'}
      - {replace: "groups.iloc[dev_rows]", with: "groups.iloc[: len(dev_rows)]"}
    caught_by: [rows_grouped_by_mix, inputs_and_strength, development_groups]
    costs: [1]

  - name: slips-in-features-and-models
    why: add_features takes the logarithm to base 10 and changes its argument, and the tree has another seed.
    edits:
      - replace: return table.assign(log_age=np.log(table["age"]), water_cement=table["water"] / table["cement"])
        with: |-
          table["log_age"] = np.log10(table["age"])
              table["water_cement"] = table["water"] / table["cement"]
              return table
      - {replace: "DecisionTreeRegressor(random_state=0)", with: "DecisionTreeRegressor(random_state=42)"}
    caught_by: [log_age, table_is_kept, six_models]
    costs: [2]

  - name: absolute-errors
    why: The folds are scored by the mean absolute error, which is reported as the RMSE.
    edits:
      - {replace: "cv=folds, scoring=SCORING", with: 'cv=folds, scoring="neg_mean_absolute_error"'}
    caught_by:
      - simple_models_on_random_folds
      - simple_models_on_grouped_folds
      - flexible_models_on_grouped_folds
      - boosted_reference
    costs: [3, 4, 5]

  - name: wrong-values-kept
    why: Medians for means, a winner fitted on one fold, another model's predictions, an MSE, and the test rows' own mean.
    edits:
      - {replace: 'random_rmse.mean(), "grouped": grouped_rmse.mean()', with: 'random_rmse.median(), "grouped": grouped_rmse.median()'}
      - replace: final_model = clone(models[winner]).fit(X_dev, y_dev)
        with: |-
          train, _ = grouped_folds[-1]
          final_model = clone(models[winner]).fit(X_dev.iloc[train], y_dev.iloc[train])
      - {replace: final_model.predict(X_test), with: 'models["tree"].fit(X_dev, y_dev).predict(X_test)'}
      - {replace: "root_mean_squared_error(y_test, pred_test)", with: "np.mean((y_test - pred_test) ** 2)"}
      - {replace: y_dev.mean(), with: y_test.mean()}
    caught_by: [comparison_of_means, winner_refitted, frozen_predictions, error_on_test_rows, error_of_the_mean]
    costs: [4, 6]

alternatives:
  - name: pandas-style
    why: pandas draws all the figures, and the mixes are named by text.
    edits:
      - {replace: concrete.groupby(INGREDIENTS).ngroup(), with: 'concrete[INGREDIENTS].astype(str).agg("/".join, axis=1)'}
      - replace: |
          ax.bar(places - 0.2, comparison["random"], width=0.4, label="Random folds")
          ax.bar(places + 0.2, comparison["grouped"], width=0.4, label="Folds by mix")
          ax.set_xticks(places, comparison.index)
        with: |
          comparison.sort_values("grouped").plot.bar(ax=ax, rot=0)
      - replace: |2
              ax.plot(curve[step], curve["train"], "o-", label="Training")
              ax.plot(curve[step], curve["validation"], "o-", label="Validation")
        with: |2
              curve.plot(x=step, y=["train", "validation"], ax=ax)

  - name: pyplot-calls
    why: pyplot draws the comparison as points, and each curve in a figure of its own.
    edits:
      - replace: |
          ax.bar(places - 0.2, comparison["random"], width=0.4, label="Random folds")
          ax.bar(places + 0.2, comparison["grouped"], width=0.4, label="Folds by mix")
          ax.set_xticks(places, comparison.index)
          ax.set(ylabel="Validation RMSE (MPa)", title="The same models under two kinds of fold")
        with: |
          for kind in comparison:
              plt.scatter(comparison[kind], comparison.index, label=kind)
          plt.xlabel("RMSE (MPa)")
      - {replace: 'fig, axes = plt.subplots(1, 3, figsize=(12, 3.8), layout="constrained")', with: "axes = (plt.figure().gca() for _ in range(3))"}
      - replace: ax.axhline(boosted_rmse, color="grey", linestyle="--", label="Boosted trees")
        with: plt.hlines(boosted_rmse, curve[step].min(), curve[step].max(), label="Boosted trees")

  - name: loops-by-hand
    why: Loops replace cross_val_score and both curve functions, and NumPy works out the errors.
    edits:
      - replace: |2
              return -cross_val_score(model, X_dev, y_dev, cv=folds, scoring=SCORING)
        with: |2
              return np.array([errors(model, train, held)[1] for train, held in folds])


          def errors(model, train, held):
              fitted = clone(model).fit(X_dev.iloc[train], y_dev.iloc[train])
              return [np.sqrt(np.mean((fitted.predict(X_dev.iloc[part]) - y_dev.iloc[part]) ** 2)) for part in (train, held)]
      - replace: |2
              scores = learning_curve(model, X_dev, y_dev, train_sizes=SIZES, shuffle=True, random_state=0, **by_mix)
              return curve_table("rows", *scores)
        with: |2
              draw = np.random.default_rng(0)
              found = [[errors(model, draw.permutation(train)[:size], held) for train, held in grouped_folds] for size in SIZES]
              return curve_table("rows", SIZES, *-np.moveaxis(found, 2, 0))
      - replace: |
          depth_scores = validation_curve(
              models["tree"], X_dev, y_dev, param_name="max_depth", param_range=DEPTHS, **by_mix
          )
        with: |
          trees = [DecisionTreeRegressor(max_depth=depth, random_state=0) for depth in DEPTHS]
          depth_scores = -np.moveaxis([[errors(tree, *fold) for fold in grouped_folds] for tree in trees], 2, 0)

  - name: arrays-and-masks
    why: The targets and groups are arrays, masks make the split, and the mixes are numbered as they appear.
    edits:
      - {replace: concrete.groupby(INGREDIENTS).ngroup(), with: "concrete.groupby(INGREDIENTS, sort=False).ngroup().to_numpy()"}
      - {replace: 'y = concrete["compressive_strength"]', with: 'y = concrete["compressive_strength"].to_numpy()'}
      - replace: |
          X_dev, X_test = X.iloc[dev_rows], X.iloc[test_rows]
          y_dev, y_test = y.iloc[dev_rows], y.iloc[test_rows]
          groups_dev = groups.iloc[dev_rows]
        with: |
          held = np.isin(groups, groups[test_rows])
          X_dev, X_test = X[~held].reset_index(drop=True), X[held].reset_index(drop=True)
          y_dev, y_test, groups_dev = y[~held], y[held], groups[~held]

  - name: single-precision
    why: The whole table is float32, which moves every result a little.
    edits:
      - {replace: 'pd.read_csv("data/concrete.csv")', with: 'pd.read_csv("data/concrete.csv").astype("float32")'}

  - name: helper-and-batches
    why: A helper builds pipelines with named steps, the tree has one too, and the test rows go in batches.
    edits:
      - replace: "models = {"
        with: |-
          from sklearn.pipeline import Pipeline

          def make_pipeline(*steps):
              return Pipeline([(f"step {at}", step) for at, step in enumerate(steps)])

          models = {
      - {replace: '"tree": DecisionTreeRegressor(random_state=0)', with: '"tree": make_pipeline(StandardScaler(), DecisionTreeRegressor(random_state=0))'}
      - {replace: 'param_name="max_depth"', with: 'param_name="step 1__max_depth"'}
      - replace: pred_test = final_model.predict(X_test)
        with: pred_test = [value for at in range(0, len(X_test), 32) for value in final_model.predict(X_test[at:at + 32])]
      - replace: np.full(len(y_test), y_dev.mean())
        with: DummyRegressor().fit(X_dev, y_dev).predict(X_test)

  - name: shuffled-groups
    why: GroupKFold deals the mixes out at random, cross_val_predict gives the errors, and the tables are rounded.
    edits:
      - {replace: "GroupKFold(n_splits=5)", with: "GroupKFold(n_splits=5, shuffle=True, random_state=0)"}
      - replace: |2
              return -cross_val_score(model, X_dev, y_dev, cv=folds, scoring=SCORING)
        with: |2
              from sklearn.model_selection import cross_val_predict

              predicted = cross_val_predict(model, X_dev, y_dev, cv=folds, n_jobs=2)
              return np.round([root_mean_squared_error(y_dev.iloc[held], predicted[held]) for _, held in folds], 3)
      - {replace: "comparison.round(2)", with: "comparison = comparison.round(2)"}
