from sklearn.datasets import load_diabetes
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import cross_val_score

df = load_diabetes(as_frame=True).frame
print(df.corr().round(2))
protocol = ["age", "sex", "bmi", "bp"]  # fixed by the study's protocol
print("r2", cross_val_score(LinearRegression(), df[protocol], df.target).mean())
