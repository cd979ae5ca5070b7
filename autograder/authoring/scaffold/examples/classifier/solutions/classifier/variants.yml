# `autograder verify` makes each edit to the solution, and grades the result.
mistakes:
  - name: not-stratified
    why: Splits at random, so the parts have different shares of failures.
    edits: [{replace: "stratify=y, ", with: ""}]
    caught_by: stratified_split
    costs: [1]
  - name: no-weights
    why: Leaves the classes unweighted.
    edits: [{replace: 'class_weight="balanced"', with: ""}]
    caught_by: classes_are_balanced
    costs: [2]
  - name: trained-on-everything
    why: Fits the model on the test rows too.
    edits: [{replace: "model.fit(X_train, y_train)", with: "model.fit(X, y)"}]
    caught_by: no_leakage
    costs: [2]
  - name: curve-from-classes
    why: Draws the ROC curve from predicted classes.
    edits: [{replace: "model.predict_proba(X_test)[:, 1]", with: "model.predict(X_test)"}]
    caught_by: scores_are_probabilities
    costs: [3]
  - name: swapped-rates
    why: Takes the two rates in the wrong order.
    edits: [{replace: "fpr, tpr, _ =", with: "tpr, fpr, _ ="}]
    caught_by: area_matches_scores
    costs: [3]
  - name: swapped-axes
    why: Draws the false positive rate upwards.
    edits: [{replace: "plt.plot(fpr, tpr)", with: "plt.plot(tpr, fpr)"}]
    caught_by: figure_panels
    costs: [3]
  - name: transposed-matrix
    why: Puts the predicted classes in the rows.
    edits: [{replace: "confusion_matrix(y_test, predicted)", with: "confusion_matrix(predicted, y_test)"}]
    caught_by: confusion_matches_scores
    costs: [4]
  - name: accuracy-as-recall
    why: Reports the share of all rows that were right.
    edits: [{replace: "recall_score(y_test, predicted)", with: "(y_test == predicted).mean()"}]
    caught_by: recall_of_the_rare_class
    costs: [4]

alternatives:
  - name: weights-by-hand
    why: Works on arrays, and gives the class weights as numbers.
    edits:
      - {replace: "train_test_split(X, y,", with: "train_test_split(X.to_numpy(), y.to_numpy(),"}
      - {replace: '"balanced"', with: "{0: 1, 1: (y_train == 0).sum() / (y_train == 1).sum()}"}
  - name: displays
    why: Lets scikit-learn draw both figures from the model, the matrix as shares of each class.
    edits:
      - replace: "plt.plot(fpr, tpr)"
        with: |
          from sklearn.metrics import RocCurveDisplay

          RocCurveDisplay.from_estimator(model, X_test, y_test)
      - replace: 'ConfusionMatrixDisplay(confusion, display_labels=["sound", "failed"]).plot()'
        with: 'ConfusionMatrixDisplay.from_estimator(model, X_test, y_test, normalize="true")'
  - name: counts-with-pandas
    why: Counts with a cross table, and draws it as an image.
    edits:
      - {replace: "confusion_matrix(y_test, predicted)", with: "pd.crosstab(y_test, predicted)"}
      - {replace: "recall_score(y_test, predicted)", with: "confusion.loc[1, 1] / confusion.loc[1].sum()"}
      - replace: 'ConfusionMatrixDisplay(confusion, display_labels=["sound", "failed"]).plot()'
        with: |
          plt.imshow(confusion)
          plt.xlabel("Predicted")
          plt.ylabel("True")
