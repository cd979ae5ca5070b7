mistakes:
  - name: error-as-bias
    why: The squares are averaged, so bias² holds the variance too.
    edits:
      - {replace: "(predictions.mean(axis=0) - truth) ** 2", with: "((predictions - truth) ** 2).mean(axis=0)"}
    caught_by: bias_on_fresh_inputs
    costs: [A]

  - name: noise-as-sd
    why: The noise term is σ and not σ².
    edits:
      - {replace: '"noise": NOISE_SD**2', with: '"noise": NOISE_SD'}
    caught_by: noise_and_total
    costs: [A]

  - name: one-shuffle-ten-times
    why: Every shuffle has seed 0, so the spread is zero.
    edits:
      - {replace: "default_rng(s).permutation", with: "default_rng(0).permutation"}
    caught_by: ten_seeded_shuffles
    costs: [B]

  - name: leave-one-out-typed-in
    why: To save four minutes, the leave-one-out errors are typed in.
    edits:
      - {replace: ", 350: LeaveOneOut()}", with: "}"}
      - replace: cv_summary = pd.DataFrame(
        with: |-
          cv_mse[350] = np.linspace(7.17, 7.33, 10)
          cv_summary = pd.DataFrame(
    caught_by: leave_one_out
    costs: [B]

  - name: overlapping-split
    why: The training rows run twenty rows into the held-out ones.
    edits:
      - {replace: "shuffled[:280], shuffled[280:]", with: "shuffled[:300], shuffled[280:]"}
    caught_by: split_disjoint
    costs: [C]

  - name: another-split-seed
    why: The split has seed 2. Both tables differ, and are right for that split.
    edits:
      - {replace: "default_rng(1).permutation", with: "default_rng(2).permutation"}
    caught_by: seeded_split
    costs: [C]

  - name: training-error-swept
    why: The sweep reports each model's error on its own training rows.
    edits:
      - {replace: "mean_squared_error(y_test, model.predict(X_test))", with: "mean_squared_error(y_train, model.predict(X_train))"}
    caught_by: [forest_sweep, boosting_sweep]
    costs: [C]

  - name: linear-axis
    why: The number of trees is on a linear axis.
    edits:
      - {replace: 'xscale="log", yscale="log", xlabel="Number', with: 'yscale="log", xlabel="Number'}
    caught_by: figure_panels
    costs: [C]

  - name: shift-never-tested
    why: The forest is scored on the 0 °C rows again, and the folds by temperature are random ones.
    edits:
      - {replace: 'hot = tensile[tensile["temperature"] == temperature]', with: hot = cold}
      - {replace: 'LeaveOneGroupOut().split(inputs, groups=tensile["temperature"])', with: "KFold(3, shuffle=True, random_state=0)"}
    caught_by: [error_when_hotter, two_kinds_of_fold]
    costs: [F]

  - name: cut-corners
    why: One training set serves for all 50 fits, and task B has five trees and two shuffles, to save time.
    edits:
      - {replace: "draw_training_set(rng), degree) for _ in range(50)]", with: "draw_training_set(rng), degree)] * 50"}
      - {replace: "n_estimators=50, max_depth=4, random_state=0)\nsplitters", with: "n_estimators=5, max_depth=4, random_state=0)\nsplitters"}
      - {replace: for s in range(10), with: for s in range(2)}
    caught_by: [fifty_polynomials, seeded_training_sets, forest_as_given, ten_seeded_shuffles]
    costs: [A, B]

  - name: wrong-values-kept
    why: An SD and a variance change places, bias is measured from noisy labels, a minus sign stays, and XGBoost keeps its default rate.
    edits:
      - {replace: predictions.var(axis=0), with: predictions.std(axis=0)}
      - {replace: "predictions[degree], true_curve(GRID))", with: "predictions[degree], true_curve(GRID) + np.random.normal(0, NOISE_SD, 200))"}
      - {replace: return -cross_val_score(forest, with: return cross_val_score(forest}
      - {replace: cv_mse.std(ddof=0), with: cv_mse.var(ddof=0)}
      - {replace: "learning_rate=0.1, ", with: ""}
    caught_by: [variance_on_fresh_inputs, parts_of_own_predictions, five_and_ten_folds, spread_across_shuffles, sweep_settings]
    costs: [A, B, C]

alternatives:
  - name: sklearn-polynomials
    why: Pipelines fit the polynomials, and pandas draws the parts.
    edits:
      - replace: |2
              fits = [np.polyfit(*draw_training_set(rng), degree) for _ in range(50)]
              predictions[degree] = np.array([np.polyval(coefficients, GRID) for coefficients in fits])
        with: |2
              from sklearn.linear_model import LinearRegression
              from sklearn.pipeline import make_pipeline
              from sklearn.preprocessing import PolynomialFeatures

              model = make_pipeline(PolynomialFeatures(degree), LinearRegression())
              sets = [draw_training_set(rng) for _ in range(50)]
              predictions[degree] = np.vstack([model.fit(x[:, None], t).predict(GRID[:, None]) for x, t in sets])
      - replace: |2
              ax.plot(GRID, table["bias2"], label="Bias²")
              ax.plot(GRID, table["variance"], label="Variance")
              ax.plot(GRID, table["noise"], color="grey", linestyle=":", label="Noise")
              ax.plot(GRID, table["total"], color="black", label="Sum")
        with: |2
              table.set_index(GRID).plot(ax=ax)

  - name: folds-by-hand
    why: A loop cuts the folds and squares the errors, the SD is the sample's, and it is drawn as bars.
    edits:
      - replace: |2
              return -cross_val_score(forest, X[order], y[order], cv=splitter, scoring="neg_mean_squared_error").mean()
        with: |2
              errors = []
              for held in np.split(order, splitter.get_n_splits(order)):
                  train = order[~np.isin(order, held)]
                  errors.extend(forest.fit(X[train], y[train]).predict(X[held]) - y[held])
              return np.mean(np.square(errors))
      - {replace: cv_mse.std(ddof=0), with: cv_mse.std()}
      - {replace: 'ax.plot(cv_summary["K"], cv_summary["sd"], "o-")', with: 'ax.bar(cv_summary["K"], cv_summary["sd"], width=2)'}

  - name: first-trees-of-one-model
    why: One model of 500 trees for each depth stands for the smaller ones.
    edits:
      - replace: |2
                  for trees in TREES:
                      model = ensemble(n_estimators=trees, max_depth=depth, random_state=0, **settings)
                      model.fit(X_train, y_train)
                      table.loc[trees, depth] = mean_squared_error(y_test, model.predict(X_test))
        with: |2
                  model = ensemble(n_estimators=500, max_depth=depth, random_state=0, **settings).fit(X_train, y_train)
                  for trees in TREES:
                      if ensemble is XGBRegressor:
                          predicted = model.predict(X_test, iteration_range=(0, trees))
                      else:
                          predicted = np.mean([tree.predict(X_test) for tree in model.estimators_[:trees]], axis=0)
                      table.loc[trees, depth] = np.mean((predicted - y_test) ** 2)
