"""The audit turned on profiles and on the bounds certified from them."""
