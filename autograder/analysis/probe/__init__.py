"""The probe's reasoning. If test rows are held out, none of them shapes the prediction for another."""
