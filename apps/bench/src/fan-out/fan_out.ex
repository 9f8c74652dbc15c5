defmodule FanOut.Subscriber do
  @moduledoc "Does for each tick what `add` in `tally.ts` does."
  use GenServer

  def start_link(registry), do: GenServer.start_link(__MODULE__, registry)

  @impl true
  def init(registry) do
    {:ok, _owner} = Registry.register(registry, :tick, nil)
    {:ok, {0, 0, 0}}
  end

  @impl true
  def handle_info({:tick, %{n: n}}, {count, sum, misplaced}) do
    {:noreply, {count + 1, sum + n, if(n == count + 1, do: misplaced, else: misplaced + 1)}}
  end

  @impl true
  def handle_call(:tally, _from, tally), do: {:reply, tally, tally}
end

defmodule FanOut do
  @moduledoc "Times a fan-out through `Registry.dispatch/3`, checks it, and prints the trial's line."

  @registry FanOut.Registry

  def main(arguments) do
    [count, warm_up, events] = Enum.map(arguments, &String.to_integer/1)
    {:ok, _registry} = Registry.start_link(keys: :duplicate, name: @registry)

    subscribers =
      for _ <- 1..count do
        {:ok, pid} = FanOut.Subscriber.start_link(@registry)
        pid
      end

    # The process that runs `main` has the compiler's garbage on its heap, so a new one publishes.
    Task.async(fn -> measure(subscribers, warm_up, events) end) |> Task.await(:infinity)
  end

  defp measure(subscribers, warm_up, events) do
    check!(deliver(subscribers, 1, warm_up), warm_up)
    {microseconds, tallies} = :timer.tc(fn -> deliver(subscribers, warm_up + 1, warm_up + events) end)
    check!(tallies, warm_up + events)
    IO.puts(~s({"ms":#{microseconds / 1000},"deliveries":#{events * length(subscribers)}}))
  end

  defp deliver(subscribers, first, last) do
    Enum.each(first..last//1, &publish({:tick, %{n: &1}}))

    subscribers
    |> Enum.map(&:gen_server.send_request(&1, :tally))
    |> Enum.map(fn request ->
      {:reply, tally} = :gen_server.receive_response(request, :infinity)
      tally
    end)
  end

  defp publish(message), do: Registry.dispatch(@registry, :tick, &send_each(&1, message))

  defp send_each([], _message), do: :ok

  defp send_each([{pid, _value} | rest], message) do
    send(pid, message)
    send_each(rest, message)
  end

  defp check!(tallies, last) do
    expected = {last, div(last * (last + 1), 2), 0}

    for {tally, index} <- Enum.with_index(tallies), tally != expected do
      raise "Subscriber #{index} has #{inspect(tally)}, not #{inspect(expected)}."
    end
  end
end
