# `autograder verify` makes each edit, in the notebook or else in logistic.py, and grades the result.
mistakes:
  - name: loss-without-the-half
    why: Leaves the 1/2 out of the penalty, in the loss alone.
    edits: [{replace: "penalty / 2 * np.sum", with: "penalty * np.sum"}]
    caught_by: loss_on_new_rows
    costs: [1]
  - name: gradient-without-penalty
    why: Forgets the penalty in the gradient.
    edits: [{replace: " + penalty * w", with: ""}]
    caught_by: gradient_check
    costs: [1]
  - name: keeps-old-weights
    why: Goes on from the last fit's weights.
    edits: [{replace: "np.zeros(rows.shape[1])", with: "np.zeros(rows.shape[1]) if self.w is None else self.w"}]
    caught_by: descends_from_zero
    costs: [2]
  - name: scores-for-probabilities
    why: Returns the linear scores, and predicts before it is fitted.
    edits:
      - {replace: "sigmoid(with_ones(X) @ self.w)", with: "with_ones(X) @ self.w"}
      - {replace: "if self.w is None:", with: "if False:"}
    caught_by: [probabilities, refuses_before_fit]
    costs: [2]
  - name: scaled-on-all-rows
    why: Fits the scaler on the test rows too.
    edits: [{replace: "StandardScaler().fit(X_train)", with: "StandardScaler().fit(X)"}]
    caught_by: no_leakage
    costs: [3]
  - name: unscaled-test-rows
    why: Predicts from test rows that are not scaled, and reports the share that is wrong.
    edits:
      - {replace: "scaler.transform(X_test)", with: "X_test"}
      - {replace: "predictions == y_test", with: "predictions != y_test"}
    caught_by: [predictions_from_scaled_rows, accuracy_matches]
    costs: [3]

alternatives:
  - name: loss-from-probabilities
    why: Writes the cross-entropy as the textbook does.
    edits:
      - replace: "np.mean(np.logaddexp(0, z) - y * z)"
        with: "-np.mean(y * np.log(sigmoid(z)) + (1 - y) * np.log(1 - sigmoid(z)))"
  - name: gradient-in-a-loop
    why: Adds up the gradient row by row.
    edits:
      - replace: "X.T @ residuals / len(y)"
        with: "sum(residual * row for residual, row in zip(residuals, X)) / len(y)"
  - name: scaled-by-hand
    why: Standardises with NumPy.
    edits:
      - {replace: "scaler = StandardScaler().fit(X_train)", with: "mean, spread = X_train.mean(0), X_train.std(0)"}
      - {replace: "scaler.transform(X_train)", with: "(X_train - mean) / spread"}
      - {replace: "scaler.transform(X_test)", with: "(X_test - mean) / spread"}
