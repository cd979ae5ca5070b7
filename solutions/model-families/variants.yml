mistakes:
  - name: shuffled-split
    why: train_test_split shuffles, so the forecaster trains on the future.
    edits:
      - replace: "X.iloc[:-120], X.iloc[-120:], y.iloc[:-120], y.iloc[-120:]"
        with: "train_test_split(X, y, test_size=120, random_state=SEED)"
      - {replace: "import KFold, ", with: "import train_test_split, KFold, "}
    caught_by: time_order
    costs: [11]
  - name: kfold-on-a-series
    why: KFold scores early rows with a model trained on later ones.
    edits:
      - {replace: "cv=TimeSeriesSplit(5)", with: "cv=KFold(5)"}
    caught_by: time_order
    costs: [12]
  - name: forecaster-fitted-on-everything
    why: The chosen pipeline is refitted on the test rows too.
    edits:
      - {replace: "Ridge(alpha=1e-4)).fit(X_train, y_train)", with: "Ridge(alpha=1e-4)).fit(X, y)"}
    caught_by: no_leakage
    costs: [12]
  - name: every-degree-tested
    why: Each candidate is also scored on the test rows.
    edits:
      - replace: "    forecast_cv[degree] = -scores.mean()"
        with: "    forecast_cv[degree] = -scores.mean()\n    print(candidate.fit(X_train, y_train).score(X_test, y_test))"
    caught_by: test_once
    costs: [12]
  - name: lag-holds-the-answer
    why: The lags count from zero, so the first is the target itself.
    edits:
      - {replace: "series[\"temperature\"].shift(k)", with: "series[\"temperature\"].shift(k - 1)"}
    caught_by: lag_table_looks_back
    costs: [11]
  - name: powers-not-scaled
    why: The pipeline has no scaler. Later tasks use it too, and are not charged again.
    edits:
      - {replace: "PolynomialFeatures(degree, include_bias=False), StandardScaler(), ", with: "PolynomialFeatures(degree, include_bias=False), "}
    caught_by: polynomial_pipeline_is_right
    costs: [1]
  - name: families-fitted-on-hot-water
    why: The families see the points that they are meant to extrapolate to.
    edits:
      - {replace: "family.fit(T, P)", with: "family.fit(np.vstack([T, T_hot]), np.concatenate([P, P_hot]))"}
    caught_by: families_see_only_cool_water
    costs: [9]
  - name: wrong-settings
    why: Unshuffled folds, a deeper tree, no scaler and the worst degree each cost their own task.
    edits:
      - {replace: "cv=folds", with: "cv=5"}
      - {replace: "tree = DecisionTreeRegressor(max_depth=2", with: "tree = DecisionTreeRegressor(max_depth=3"}
      - {replace: "scaled_mlp = make_pipeline(StandardScaler(), new_mlp())", with: "scaled_mlp = new_mlp()"}
      - {replace: "min(forecast_cv, key", with: "max(forecast_cv, key"}
    caught_by: [penalties_use_the_given_folds, tree_is_fitted_as_asked, one_network_is_scaled, forecaster_is_the_winner]
    costs: [2, 3, 5, 12]
  - name: slips-in-formulas
    why: A missing bias, a lost graph, a variance for a deviation, a dropped constant and uncorrected moments.
    edits:
      - {replace: "np.outer(x, w) + b", with: "np.outer(x, w)"}
      - {replace: "slope.sum(), t, create_graph=True", with: "slope.sum(), t"}
      - {replace: "return gp.predict(u_new, return_std=True)", with: "mean, std = gp.predict(u_new, return_std=True)\n    return mean, std**2"}
      - {replace: " + len(y) * np.log(2 * np.pi))", with: ")"}
      - {replace: "(m / (1 - 0.9**k))", with: "m"}
    caught_by: [unit_outputs_are_right, curvature_is_right, gp_prediction_is_right, marginal_likelihood_is_right, adam_is_right]
    costs: [4, 6, 7, 8, 10]
  - name: wrong-values-kept
    why: The models are right, but each task keeps or draws the wrong thing.
    edits:
      - {replace: "return -scores.mean(axis=1)", with: "return -scores.min(axis=1)"}
      - {replace: "Lasso(alpha=0.1, ", with: "Lasso(alpha=1, "}
      - {replace: "np.unique(tree_curve)", with: "np.unique(P)"}
      - {replace: "units.sum(axis=1) + c", with: "units.sum(axis=1)"}
      - {replace: "network_curve(1, seed)", with: "network_curve(1, 0)"}
      - {replace: "mean_std[n] = std.mean()", with: "mean_std[n] = std.max()"}
      - {replace: "mean - 2 * std, mean + 2 * std", with: "mean - std, mean + std"}
      - {replace: "likelihoods.argmax()", with: "likelihoods.argmin()"}
      - {replace: "root_mean_squared_error(P, family.predict(T))", with: "root_mean_squared_error(P_hot, family.predict(T_hot))"}
      - {replace: "root_mean_squared_error(y_test, forecast)", with: "np.mean((y_test - forecast) ** 2)"}
      - {replace: "error(y_test, X_test[\"temperature_1\"])", with: "error(y_test, X_test[\"temperature_2\"])"}
    caught_by:
      - penalty_curves_are_the_folds
      - penalised_weights_are_right
      - tree_levels_are_the_trees
      - networks_are_rebuilt
      - six_networks_are_trained
      - band_widths_are_yours
      - bands_are_drawn
      - length_scale_is_the_likeliest
      - inside_errors_are_the_fits
      - forecast_error_is_right
      - persistence_repeats_the_last_reading
    costs: [2, 3, 4, 6, 7, 8, 9, 13]
  - name: wrong-losses-and-steps
    why: An unsquared residual, a doubled step, rows taken in turn, a short path, no limit, and time as a feature.
    edits:
      - {replace: "(curvature(model, t_physics) ** 2).mean()", with: "curvature(model, t_physics).abs().mean()"}
      - {replace: "rate * gradient(A, y, path[-1])", with: "2 * rate * gradient(A, y, path[-1])"}
      - {replace: "rng.integers(len(y), size=steps)", with: "np.arange(steps) % len(y)"}
      - {replace: "range(1, steps + 1)", with: "range(1, steps)"}
      - {replace: "{\"maxiter\": steps}", with: "{}"}
      - {replace: "columns=[\"minute\", \"temperature\"])", with: "columns=[\"temperature\"])"}
    caught_by:
      - physics_loss_is_right
      - gradient_descent_is_right
      - sgd_uses_one_row_a_step
      - paths_start_at_zero
      - lbfgs_reaches_the_minimum
      - last_rows_are_held_out
    costs: [6, 10, 11]
  - name: half-a-gradient
    why: The gradient lacks its factor of two. The optimisers that use it are still right.
    edits:
      - {replace: "return 2 * A.T @", with: "return A.T @"}
    caught_by: gradient_is_right
    costs: [10]
  - name: typed-in-results
    why: Numbers from a classmate take the place of computed ones.
    edits:
      - {replace: "root_mean_squared_error(P, polynomial.predict(T))", with: "[7.282, 0.921, 0.077][degree - 1]"}
      - {replace: "root_mean_squared_error(celsius, scaled_mlp.predict(pascals))", with: "0.5"}
      - {replace: "family.predict([[300.0]])[0]", with: "518.0"}
      - {replace: "forecast_cv[degree] = -scores.mean()", with: "forecast_cv[degree] = 0.3 / degree"}
      - {replace: "forecast = forecaster.predict(X_test)", with: "forecast = y_test.to_numpy() + 0.1"}
    caught_by:
      - polynomial_errors_are_the_fits
      - thermometer_errors_are_the_fits
      - extrapolations_are_the_fits
      - forecasters_are_cross_validated
      - forecast_is_the_forecasters
    costs: [1, 5, 9, 12, 13]
  - name: linear-axis-for-the-losses
    why: On a linear axis all four optimisers look alike.
    edits:
      - {replace: "ax.semilogy(excess_loss", with: "ax.plot(excess_loss"}
    caught_by: figure_panels
    costs: [10]

alternatives:
  - name: grid-search-and-arrays
    why: GridSearchCV does both cross-validations, and the lag table is split as arrays.
    edits:
      - {replace: "import KFold, ", with: "import GridSearchCV, train_test_split, KFold, "}
      - replace: "    return -scores.mean(axis=1)"
        with: "    search = GridSearchCV(model, {setting: ALPHAS}, cv=folds, scoring=SCORING).fit(T, P)\n    return list(-search.cv_results_[\"mean_test_score\"])"
      - replace: "X.iloc[:-120], X.iloc[-120:], y.iloc[:-120], y.iloc[-120:]"
        with: "train_test_split(X.to_numpy(), y.to_numpy(), test_size=120, shuffle=False)"
      - replace: "forecaster = make_polynomial(best_degree, Ridge(alpha=1e-4)).fit(X_train, y_train)"
        with: |-
          degrees = {"polynomialfeatures__degree": [1, 2, 3]}
          forecaster = GridSearchCV(candidate, degrees, cv=TimeSeriesSplit(5), scoring=SCORING).fit(X_train, y_train)
      - {replace: "error(y_test, X_test[\"temperature_1\"])", with: "error(y_test, X_test[:, 0])"}
      - {replace: "ax.plot(minutes, X_test[\"temperature_1\"]", with: "ax.plot(minutes, X_test[:, 0]"}
  - name: folds-by-hand
    why: Plain loops and NumPy take the place of scikit-learn's scorers.
    edits:
      - replace: "    scores = cross_val_score(candidate, X_train, y_train, cv=TimeSeriesSplit(5), scoring=SCORING)"
        with: |2-
              scores = []
              for past, future in TimeSeriesSplit(5).split(X_train):
                  candidate.fit(X_train.iloc[past], y_train.iloc[past])
                  scores.append(-np.sqrt(np.mean((candidate.predict(X_train.iloc[future]) - y_train.iloc[future]) ** 2)))
              scores = np.array(scores)
      - {replace: "root_mean_squared_error(P, polynomial.predict(T))", with: "round(float(np.std(P - polynomial.predict(T))), 3)"}
      - {replace: "family.predict([[300.0]])[0]", with: "family.predict(T_hot)[-1]"}
      - {replace: "tree_levels = np.unique(tree_curve)", with: "tree_levels = list(set(tree_curve))"}
  - name: other-mathematics
    why: Finite differences, scikit-learn's own likelihood, a 95% band, and SGD in shuffled epochs.
    edits:
      - {replace: "    return bend", with: "    return (model(t + 1e-3) - 2 * model(t) + model(t - 1e-3)) / 1e-6"}
      - replace: "    return -0.5 * (y @ np.linalg.solve(K, y) + np.linalg.slogdet(K)[1] + len(y) * np.log(2 * np.pi))"
        with: "    return GaussianProcessRegressor(RBF(length_scale), alpha=JITTER, optimizer=None).fit(u, y).log_marginal_likelihood()"
      - {replace: "mean - 2 * std, mean + 2 * std", with: "mean - 1.96 * std, mean + 1.96 * std"}
      - {replace: "rng.integers(len(y), size=steps)", with: "np.concatenate([rng.permutation(len(y)) for _ in range(steps)])[:steps]"}
